#include "check/power/word.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <algorithm>
#include <bit>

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

bool isDataBit(const Word &word, unsigned index) {
  return word.bits[index] > 1 && word.functions->sourcesOf(word.bits[index]) == only(Source::Data);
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

/// This is the one way from the key to data: a product of integers or of bits.
bool multipliesHidden(const Word &a, const Word &b) {
  return (a.hidden && !b.dependsOnKey()) || (b.hidden && !a.dependsOnKey());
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
  return multipliesHidden(a, b) ? renewed(product, only(Source::Data)) : product;
}

Word operator|(const Word &a, const Word &b) {
  return bitwise(Gate::Or, a, b);
}

Word operator^(const Word &a, const Word &b) {
  if (!covers(a, b) && !covers(b, a))
    return changedBits(a, b);
  Word sum = renewed(changedBits(a, b), ofKey);
  sum.hidden = true;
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
    return {sum, Word::any(*functions, sources, 1)};
  }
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
  // A condition is revealed for a branch or for the status. One that gets here has chosen an
  // operand, so it was secret control after all.
  if (sources & only(Source::Revealed))
    return unknown(ofKey);
  if (multipliesHidden(a, b))
    return unknown(only(Source::Data));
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
