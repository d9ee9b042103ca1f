#include "check/power/word.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace atomc::audit::power {
namespace {

using Gate = Functions::Gate;

/// So many low bits of a word must be data for it to hide a code.
constexpr unsigned hidingBits = 6;

Functions *functionsOf(const Word &a, const Word &b) {
  return a.functions ? a.functions : b.functions;
}

Word bitwise(Gate gate, const Word &a, const Word &b) {
  Word result{.functions = functionsOf(a, b)};
  for (unsigned index = 0; index < Word::width; ++index)
    result.bits[index] = Functions::apply(result.functions, gate, a.bits[index], b.bits[index]);
  return result;
}

/// Equal neighbours are those of a mask.
bool isDataBit(const Word &word, unsigned index) {
  return word.bits[index] > 1 && (index == 0 || word.bits[index] != word.bits[index - 1]) &&
         word.functions->sourcesOf(word.bits[index]) == only(Source::Data);
}

/// For a uniform s, s + 1 and s + 2 are alike, and so are their distances from s: a carry runs as
/// far from the second bit as from the first. With six uniform bits, each differs in at most one
/// case of 32. Neither holds for a mask, or for a bit that is 0 or 1.
bool hides(const Word &data, const Word &code) {
  const auto isData = [&](unsigned index) { return isDataBit(data, index); };
  return code.dependsOnKey() && constantOf(code >> 2) == Bits{0} && !data.dependsOnKey() &&
         llvm::all_of(llvm::seq(0U, hidingBits), isData) &&
         code.functions->isEvenPair(code.bits[0], code.bits[1]);
}

/// For a uniform s, s ^ mask is uniform whatever the mask is, and its distance from s is the mask's
/// weight. So the mask is a byte or more of codes, and s has data under every bit of it.
bool covers(const Word &data, const Word &mask) {
  if (!mask.dependsOnKey() || data.dependsOnKey())
    return false;
  for (unsigned index = 0; index < Word::width; index += 2) {
    const Node low = mask.bits[index];
    const Node high = mask.bits[index + 1];
    if (index >= 8 && (low | high) == 0)
      continue;
    if (low <= 1 || high != mask.functions->negate(low) || !isDataBit(data, index) ||
        !isDataBit(data, index + 1))
      return false;
  }
  return true;
}

/// A new variable for each bit that is no constant.
Word renewed(Word word, Sources sources) {
  for (Node &bit : word.bits)
    bit = bit > 1 ? word.functions->any(sources) : bit;
  return word;
}

/// The length of the one run of data that lies between zeros, or 0 if the word is not like that.
unsigned dataRunOf(const Word &word) {
  const auto isUsed = [](Node bit) { return bit != 0; };
  const unsigned first = llvm::find_if(word.bits, isUsed) - word.bits.begin();
  const unsigned count = llvm::count_if(word.bits, isUsed);
  const auto isData = [&](unsigned index) { return isDataBit(word, index); };
  return llvm::all_of(llvm::seq(first, first + count), isData) ? count : 0;
}

/// This is the one way from a code to data: a product, of integers or of bits, with a limb of data.
/// A factor that is public, has a gap or has few values would leave a copy of the sum in the
/// product. Only the top limb of a number may be short, and an integer may be odd.
bool multipliesHidden(const Word &a, const Word &b, bool asIntegers) {
  const Word &factor = a.hidden ? b : a;
  if (a.hidden == b.hidden || constantOf(factor) == Bits{0})
    return false;
  const bool odd = asIntegers && factor.bits[0] == 1 && factor.bits[1] != 0;
  const unsigned run = dataRunOf(odd ? factor >> 1 : factor);
  const bool whole = run >= hidingBits;
  const bool followsWhole = std::exchange(functionsOf(a, b)->multipliedByWholeLimb, whole);
  return whole || (followsWhole && run != 0 && !odd);
}

unsigned dataBitsOf(const Word &word, unsigned byte) {
  return llvm::count_if(llvm::seq(8 * byte, 8 * byte + 8),
                        [&](unsigned index) { return isDataBit(word, index); });
}

/// Whether this adds whole bytes of the key, or only the carry of such a sum, to a limb of data.
/// For a uniform limb, the sum and its distance from the key's bytes are uniform whatever the key
/// is. A Sum is no such operand, so the data cannot be taken off again.
bool blinds(const Word &data, const Word &key, const Word &carry, unsigned width) {
  // A multiple of an even order ends in zeros.
  const auto isBlind = [&](unsigned byte) { return dataBitsOf(data, byte) >= (byte == 0 ? 4 : 8); };
  return (key.dependsOnKey() || carry.dependsOnKey()) && key.hasWholeBytes(only(Source::Key)) &&
         (carry.sources() & ofKey & ~only(Source::Sum)) == 0 && !data.dependsOnKey() &&
         width % 8 == 0 && llvm::all_of(llvm::seq(0U, width / 8), isBlind);
}

/// A carry passes a byte of data to which nothing is added in one case of 256. So above such a
/// byte, the sum is data.
machine::Sum<Word> blindedSum(const Word &data, const Word &key, unsigned width) {
  Functions &functions = *data.functions;
  Word sum{.functions = &functions, .replacesKey = true};
  for (unsigned index = 0; index < width; index += 8)
    llvm::copy(functions.wholeByte(Source::Sum), sum.bits.begin() + index);
  const bool absorbed = key.bits[width - 8] == 0 && dataBitsOf(data, width / 8 - 1) == 8;
  return {sum, {{functions.variable(absorbed ? Source::Data : Source::Sum)}, &functions}};
}

/// The product with a bit that is free of the key. A whole byte stays itself or becomes zero, so
/// neither the result nor its distance from that byte shows more than the byte's weight.
Word keptIf(const Word &word, const Word &bit) {
  Word kept = bitwise(Gate::And, word, signExtended(bit, 1, Word::width));
  kept.replacesKey = true;
  for (unsigned index = 0; index < Word::width; index += 8)
    if (const auto source = kept.functions->sourceOfByte(llvm::ArrayRef(word.bits).slice(index)))
      llvm::copy(kept.functions->wholeByte(*source), kept.bits.begin() + index);
  return kept;
}

} // namespace

Word Word::constant(Bits value) {
  Word word;
  for (unsigned index = 0; index < width; ++index)
    word.bits[index] = value >> index & 1;
  return word;
}

Word Word::any(Functions &functions, Sources sources, unsigned count) {
  Word word{.functions = &functions};
  for (unsigned index = 0; index < count; ++index)
    word.bits[index] = functions.any(sources);
  return word;
}

Sources Word::sources() const {
  Sources all = 0;
  for (const Node bit : bits)
    if (bit > 1)
      all |= functions->sourcesOf(bit);
  return all;
}

bool Word::hasWholeBytes(Sources sources) const {
  return llvm::all_of(llvm::seq(0U, width / 8), [&](unsigned index) {
    const auto byte = llvm::ArrayRef(bits).slice(8 * index, 8);
    const std::optional<Source> source = functions ? functions->sourceOfByte(byte) : std::nullopt;
    return source ? (only(*source) & sources) != 0 : llvm::count(byte, 0) == 8;
  });
}

std::optional<Bits> constantOf(const Word &a) {
  Bits value = 0;
  for (unsigned index = 0; index < Word::width; ++index) {
    if (a.bits[index] > 1)
      return std::nullopt;
    value |= Bits{a.bits[index]} << index;
  }
  return value;
}

Word operator&(const Word &a, const Word &b) {
  const Word product = bitwise(Gate::And, a, b);
  return multipliesHidden(a, b, /*asIntegers=*/false) ? renewed(product, only(Source::Data))
                                                      : product;
}

Word operator|(const Word &a, const Word &b) {
  return bitwise(Gate::Or, a, b);
}

Word operator^(const Word &a, const Word &b) {
  if (!covers(a, b) && !covers(b, a))
    return changedBits(a, b);
  Word sum = renewed(changedBits(a, b), ofKey);
  sum.hidden = true;
  sum.addend = (a.dependsOnKey() ? b : a).bits[0];
  return sum;
}

Word changedBits(const Word &a, const Word &b) {
  return bitwise(Gate::Xor, a, b);
}

Word operator!(const Word &a) {
  return {{Functions::apply(a.functions, Gate::Xor, a.bits[0], 1)}, a.functions};
}

Word operator<<(const Word &a, unsigned count) {
  Word result{.functions = a.functions};
  for (unsigned index = count; index < Word::width; ++index)
    result.bits[index] = a.bits[index - count];
  return result;
}

Word operator>>(const Word &a, unsigned count) {
  return field(a, count, Word::width);
}

Word field(const Word &a, unsigned lowest, unsigned width) {
  Word result{.functions = a.functions};
  for (unsigned index = 0; index < width && lowest + index < Word::width; ++index)
    result.bits[index] = a.bits[lowest + index];
  return result;
}

Word isZero(const Word &a) {
  if (llvm::is_contained(a.bits, Node{1}))
    return {};
  if (a.functions && !a.functions->supportOf(a.bits))
    return Word::any(*a.functions, a.sources(), 1);
  Node some = 0;
  for (const Node bit : a.bits)
    some = Functions::apply(a.functions, Gate::Or, some, bit);
  return !Word{{some}, a.functions};
}

Word signExtended(const Word &a, unsigned from, unsigned width) {
  Word result{.functions = a.functions};
  for (unsigned index = 0; index < width; ++index)
    result.bits[index] = a.bits[std::min(index, from - 1)];
  return result;
}

machine::Sum<Word> add(const Word &a, const Word &b, const Word &carry, unsigned width) {
  Functions *functions = a.functions ? a.functions : functionsOf(b, carry);
  const Sources sources = a.sources() | b.sources() | carry.sources();
  const bool hidden = constantOf(carry) == Bits{0} && (hides(a, b) || hides(b, a));
  if (hidden || (sources != 0 && (sources & ofKey) == 0)) {
    Word sum = Word::any(*functions, sources, width);
    sum.hidden = hidden;
    sum.addend = (a.dependsOnKey() ? b : a).bits[0];
    return {sum, Word::any(*functions, sources, 1)};
  }
  for (const auto &[data, key] : {std::pair(&a, &b), {&b, &a}})
    if (blinds(*data, *key, carry, width))
      return blindedSum(*data, *key, width);
  const auto gate = [&](Gate kind, Node x, Node y) {
    return Functions::apply(functions, kind, x, y);
  };
  Word sum{.functions = functions};
  Node pending = carry.bits[0];
  for (unsigned index = 0; index < width; ++index) {
    const Node half = gate(Gate::Xor, a.bits[index], b.bits[index]);
    const Node both = gate(Gate::And, a.bits[index], b.bits[index]);
    sum.bits[index] = gate(Gate::Xor, half, pending);
    pending = gate(Gate::Or, both, gate(Gate::And, half, pending));
  }
  return {sum, {{pending}, functions}};
}

machine::Product<Word> multiply(const Word &a, const Word &b, unsigned width) {
  Functions *functions = functionsOf(a, b);
  const auto unknown = [&](Sources sources) -> machine::Product<Word> {
    return {Word::any(*functions, sources, width), Word::any(*functions, sources, width)};
  };
  const Sources sources = a.sources() | b.sources();
  if (multipliesHidden(a, b, /*asIntegers=*/true))
    return unknown(only(Source::Data));
  for (const auto &[word, bit] : {std::pair(&a, &b), {&b, &a}})
    if (bit->bits[0] > 1 && constantOf(*bit >> 1) == Bits{0} && !bit->dependsOnKey())
      return {keptIf(*word, *bit), {}};
  // A condition is revealed for a branch or for the status. One that gets here has chosen an
  // operand, so it was secret control after all.
  if (sources & only(Source::Revealed))
    return unknown(ofKey);
  if (constantOf(a) == Bits{0} || constantOf(b) == Bits{0})
    return {};
  for (const auto &[word, factor] : {std::pair(&a, constantOf(b)), {&b, constantOf(a)}})
    if (factor && std::has_single_bit(*factor)) {
      const unsigned count = std::countr_zero(*factor);
      return {field(*word << count, 0, width), *word >> (width - count)};
    }
  return {computed(
              width, [](Bits x, Bits y) { return x * y; }, a, b),
          computed(width, [&](Bits x, Bits y) { return x * y >> width; }, a, b)};
}

Word tabulate(unsigned width, llvm::ArrayRef<Word> operands,
              llvm::function_ref<Bits(const Bits *)> function) {
  Word result;
  Sources sources = 0;
  llvm::SmallVector<Node> nodes;
  llvm::SmallVector<Bits, 3> values;
  for (const Word &operand : operands) {
    result.functions = functionsOf(result, operand);
    sources |= operand.sources();
    llvm::append_range(nodes, operand.bits);
    values.push_back(constantOf(operand).value_or(0));
  }
  if (sources == 0)
    return Word::constant(function(values.data()) & machine::lowBits(width));
  Functions &functions = *result.functions;
  const std::optional<Support> support = functions.supportOf(nodes);
  if (!support)
    return Word::any(functions, sources, width);

  llvm::SmallVector<Bits> table;
  for (unsigned assignment = 0; assignment < 1U << support->size(); ++assignment) {
    std::ranges::fill(values, 0);
    for (std::size_t index = 0; index < nodes.size(); ++index)
      if (nodes[index] != 0 && functions.evaluate(nodes[index], *support, assignment))
        values[index / Word::width] |= Bits{1} << index % Word::width;
    table.push_back(function(values.data()));
  }
  for (unsigned index = 0; index < width; ++index)
    result.bits[index] = functions.fromTable(
        *support, [&](unsigned assignment) { return (table[assignment] >> index & 1) != 0; });
  return result;
}

} // namespace atomc::audit::power
