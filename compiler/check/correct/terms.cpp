#include "check/correct/terms.h"

#include "check/correct/addresses.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>

namespace atomc::audit::exact {
namespace {

using machine::lowBits;
using Op = Term::Op;
using TwoWords = __uint128_t;

Word sliceOf(const Term &term, unsigned from, unsigned width) {
  if (term.op == Op::Address)
    return sliceOfAddress(term, from, width);
  if (term.op == Op::Copies)
    return width == 1 ? term.operand(0) : Word{&term, width};
  if (term.op == Op::Input && term.detail != 0 && from == 0 && width == 1)
    return Word::constant(term.detail - 1);
  return {&term, Bits{from} << 32 | width};
}

Word makeTerm(Op op, unsigned width, llvm::ArrayRef<Word> operands, unsigned detail = 0) {
  Term term{.op = op, .width = width, .detail = detail};
  for (const Word operand : operands)
    term.operands.push_back({operand, operand.width()});
  return llvm::find_if(operands, [](Word word) { return word.term; })->term->owner->make(term);
}

Word copies(Word bit, unsigned width) {
  if (!bit.term)
    return Word::constant(bit.bits * lowBits(width));
  return field(makeTerm(Op::Copies, 64, {bit}), 0, width);
}

/// The bit that each bit of a slice is, if there is one.
std::optional<Word> copiedBit(Word slice) {
  if (is(slice, Op::Copies))
    return slice.term->operand(0);
  return slice.term && slice.width() == 1 ? std::optional(slice) : std::nullopt;
}

Word inverted(Word slice, unsigned width) {
  if (!slice.term)
    return Word::constant(slice.bits ^ lowBits(width));
  const Term &term = *slice.term;
  if (term.op == Op::Address)
    return invertedAddress(slice);
  if (term.op == Op::Copies)
    return copies(inverted(term.operand(0), 1), width);
  return field(term.op == Op::Not ? term.operand(0) : makeTerm(Op::Not, term.width, {term.whole()}),
               slice.from(), width);
}

std::optional<Word> joined(const Part &low, const Part &high) {
  const unsigned width = low.width + high.width;
  if (!low.word.term && !high.word.term)
    return width <= 64 ? std::optional(Word::constant(low.word.bits | high.word.bits << low.width))
                       : std::nullopt;
  if (is(high.word, Op::Address))
    return joinedAddress(low, high);
  if (const auto bit = copiedBit(low.word); bit && bit == copiedBit(high.word))
    return width <= 64 ? std::optional(copies(*bit, width)) : std::nullopt;
  if (low.word.term == high.word.term && low.word.from() + low.width == high.word.from())
    return sliceOf(*low.word.term, low.word.from(), width);
  return std::nullopt;
}

void append(Parts &parts, Part part) {
  if (part.width == 0)
    return;
  for (; !parts.empty(); parts.pop_back()) {
    const std::optional<Word> both = joined(parts.back(), part);
    if (!both)
      break;
    part = {*both, parts.back().width + part.width};
  }
  parts.push_back(part);
}

/// The two that most loads are: a short constant, and neighbouring slices of one plain term.
std::optional<Word> plainConcat(llvm::ArrayRef<Part> parts) {
  const Term *term = parts.empty() ? nullptr : parts[0].word.term;
  if (term && (term->op == Op::Concat || term->op == Op::Address || term->op == Op::Copies))
    return std::nullopt;
  Bits bits = 0;
  unsigned at = 0;
  for (const auto &[word, width] : parts) {
    if (word.term != term ||
        (term ? word.bits != (Bits{parts[0].word.from() + at} << 32 | width) : at + width > 64))
      return std::nullopt;
    bits |= term || width == 0 ? 0 : word.bits << at;
    at += width;
  }
  return term ? sliceOf(*term, parts[0].word.from(), at) : Word::constant(bits);
}

/// Calls `visit` with the lowest bit and the length of each run of bits on which `key` is constant.
template <class Key, class Visit> void forEachRun(unsigned width, Key key, Visit visit) {
  for (unsigned from = 0, end = 0; from < width; from = end) {
    while (end < width && key(end) == key(from))
      ++end;
    visit(from, end - from);
  }
}

/// A function of words whose bits are all constants, one bit or its opposite, is such a word too.
/// That keeps masks and codes in view. Gives nothing for other operands.
std::optional<Word> byOneBit(llvm::ArrayRef<Word> operands, const Terms::Function &function) {
  std::optional<Word> variable;
  std::array<std::array<Bits, 3>, 2> values{};
  for (const auto &[index, operand] : llvm::enumerate(operands)) {
    if (operand.width() > 64)
      return std::nullopt;
    unsigned at = 0;
    for (const Part &part : partsOf(operand)) {
      std::array<Bits, 2> bits{part.word.bits, part.word.bits};
      if (part.word.term) {
        const std::optional<Word> bit = copiedBit(part.word);
        if (!bit || (variable && bit != variable && bit != inverted(*variable, 1)))
          return std::nullopt;
        variable = variable.value_or(*bit);
        bits = {0, lowBits(part.width)};
        if (bit != variable)
          std::swap(bits[0], bits[1]);
      }
      for (const unsigned value : {0, 1})
        values[value][index] |= bits[value] << at;
      at += part.width;
    }
  }
  const Bits clear = function(values[0].data());
  if (!variable)
    return Word::constant(clear);
  const Bits set = function(values[1].data());
  Parts parts;
  const auto kind = [&](unsigned index) { return (clear >> index & 1) | (set >> index & 1) << 1; };
  forEachRun(std::bit_width(clear | set), kind, [&](unsigned from, unsigned width) {
    const std::array bits{Word{}, inverted(*variable, 1), *variable, Word::constant(1)};
    parts.push_back({copies(bits[kind(from)], width), width});
  });
  return concat(parts);
}

/// The same for a function that may need two words: its low `width` bits, and the rest.
template <class Function>
std::optional<std::array<Word, 2>> halvesByOneBit(llvm::ArrayRef<Word> operands, unsigned width,
                                                  Function function) {
  const std::optional<Word> low = byOneBit(
      operands, [&](const Bits *values) -> Bits { return function(values) & lowBits(width); });
  if (!low)
    return std::nullopt;
  return {{*low, byOneBit(operands, [&](const Bits *values) -> Bits {
                   return function(values) >> width;
                 }).value()}};
}

Bits applyBitwise(Op op, Bits a, Bits b) {
  return op == Op::And ? a & b : op == Op::Or ? a | b : a ^ b;
}

bool comesBefore(Word a, Word b) {
  const auto rank = [](Word word) { return std::pair(word.term ? word.term->id : ~0U, word.bits); };
  return rank(a) < rank(b);
}

/// On two slices of one width.
Word bitwiseOnSlices(Op op, Word a, Word b) {
  const unsigned width = a.width();
  if (a == b)
    return op == Op::Xor ? Word{} : a;
  if ((is(a, Op::Not) || is(b, Op::Not)) && a == inverted(b, width))
    return Word::constant(op == Op::And ? 0 : lowBits(width));
  if (is(a, Op::Copies) && is(b, Op::Copies))
    return copies(bitwiseOnSlices(op, a.term->operand(0), b.term->operand(0)), width);
  if (comesBefore(b, a))
    std::swap(a, b);
  if (op == Op::Xor && is(b, Op::Xor) && b == b.term->whole())
    for (const unsigned index : {0, 1})
      if (b.term->operand(index) == a)
        return b.term->operand(1 - index);
  if (op == Op::And && is(a, Op::IsZero) && is(b, Op::IsZero) &&
      areBytesOfPointer(a.term->operand(0), b.term->operand(0)))
    return {};
  return makeTerm(op, width, {a, b});
}

void appendWithConstant(Parts &parts, Op op, Word slice, Bits constant) {
  const auto bit = [&](unsigned index) { return constant >> index & 1; };
  forEachRun(slice.width(), bit, [&](unsigned from, unsigned width) {
    const Bits ifClear = applyBitwise(op, 0, bit(from));
    const Word run = ifClear == applyBitwise(op, 1, bit(from))
                         ? copies(Word::constant(ifClear), width)
                     : ifClear ? inverted(field(slice, from, width), width)
                               : field(slice, from, width);
    parts.push_back({run, width});
  });
}

Word bitwise(Op op, Word a, Word b) {
  if (!a.term && !b.term)
    return Word::constant(applyBitwise(op, a.bits, b.bits));
  if (a == Word{} || b == Word{})
    return op == Op::And ? Word{} : a.term ? a : b;
  llvm::SmallVector<unsigned, 8> ends;
  for (const Word word : {a, b}) {
    unsigned end = 0;
    for (const Part &part : partsOf(word))
      ends.push_back(end += part.width);
  }
  llvm::sort(ends);
  Parts parts;
  unsigned from = 0;
  for (const unsigned end : ends) {
    const unsigned width = end - from;
    const Word left = field(a, from, width);
    const Word right = field(b, from, width);
    if (left.term && right.term)
      parts.push_back({bitwiseOnSlices(op, left, right), width});
    else if (left.term || right.term)
      appendWithConstant(parts, op, left.term ? left : right, left.term ? right.bits : left.bits);
    else
      parts.push_back({Word::constant(applyBitwise(op, left.bits, right.bits)), width});
    from = end;
  }
  return concat(parts);
}

/// The bits that may be set.
Bits possibleBits(Word word) {
  Bits bits = 0;
  unsigned at = 0;
  for (const Part &part : partsOf(word)) {
    bits |= (part.word.term ? lowBits(part.width) : part.word.bits) << at;
    at += part.width;
  }
  return bits;
}

/// The carry of a sum with a constant, if the other word's constant bits settle it.
std::optional<Word> settledCarry(Word a, Word b, Word carry, unsigned width) {
  if (b.term || carry.term || !is(a, Op::Concat))
    return std::nullopt;
  Bits least = 0;
  unsigned at = 0;
  for (const Part &part : a.term->operands)
    least |= (part.word.term ? 0 : part.word.bits) << std::exchange(at, at + part.width);
  const auto carryFor = [&](Bits value) -> Bits {
    return (TwoWords{value} + b.bits + carry.bits) >> width;
  };
  return carryFor(least) == carryFor(possibleBits(a))
             ? std::optional(Word::constant(carryFor(least)))
             : std::nullopt;
}

/// The carry of x - 1 or of 0 - x tells whether x is zero, which is why code ors words together.
std::optional<Word> zeroTestOf(Word a, Word b, Word carry, unsigned width) {
  const auto hasOr = [](Word word) {
    return llvm::any_of(partsOf(word), [](const Part &part) { return is(part.word, Op::Or); });
  };
  if (b.term || carry.term)
    return std::nullopt;
  if (b.bits + carry.bits == lowBits(width) && hasOr(a))
    return !isZero(a);
  if (b.bits + carry.bits == 1 && is(a, Op::Not) && a.width() == width && hasOr(inverted(a, width)))
    return isZero(inverted(a, width));
  return std::nullopt;
}

} // namespace

std::size_t Terms::Hash::operator()(const Term *term) const {
  llvm::hash_code hash = llvm::hash_combine(term->op, term->detail, term->offset);
  for (const Part &part : term->operands)
    hash = llvm::hash_combine(hash, part.word.term, part.word.bits);
  return hash;
}

bool Terms::Equal::operator()(const Term *a, const Term *b) const {
  return std::tie(a->op, a->width, a->detail, a->offset, a->operands) ==
         std::tie(b->op, b->width, b->detail, b->offset, b->operands);
}

Word Terms::add(Term term) {
  term.id = terms_.size();
  term.owner = this;
  return terms_.emplace_back(std::move(term)).whole();
}

Word Terms::input(unsigned width, std::optional<bool> lowestBit) {
  return add({.op = Op::Input, .width = width, .detail = lowestBit ? *lowestBit + 1U : 0});
}

Word Terms::make(Term term) {
  if (const auto known = unique_.find(&term); known != unique_.end())
    return (*known)->whole();
  const Word word = add(std::move(term));
  unique_.insert(word.term);
  return word;
}

Word Terms::apply(unsigned width, Function function, llvm::ArrayRef<Word> operands) {
  functions_.push_back(std::move(function));
  return makeTerm(Op::Function, width, operands, functions_.size() - 1);
}

Parts partsOf(Word word) {
  return is(word, Op::Concat) ? word.term->operands : Parts{{word, word.width()}};
}

Word concat(llvm::ArrayRef<Part> given, Terms *owner) {
  if (const std::optional<Word> plain = plainConcat(given))
    return *plain;
  Parts parts;
  for (const auto &[word, width] : given) {
    assert(word.width() <= width);
    if (!word.term) {
      append(parts, {word, width});
      continue;
    }
    for (const Part &part : partsOf(word))
      append(parts, part);
    append(parts, {{}, width - word.width()});
  }
  while (!parts.empty() && parts.back().word == Word{})
    parts.pop_back();
  if (parts.size() <= 1)
    return parts.empty() ? Word{} : parts[0].word;
  parts.back().width = parts.back().word.width();
  Term term{.op = Op::Concat, .operands = parts};
  for (const Part &part : parts)
    term.width += part.width;
  const auto *slice = llvm::find_if(parts, [](const Part &part) { return part.word.term; });
  return (slice != parts.end() ? slice->word.term->owner : owner)->make(std::move(term));
}

Word field(Word a, unsigned lowest, unsigned width) {
  if (lowest >= a.width() || width == 0)
    return {};
  width = std::min(width, a.width() - lowest);
  if (!a.term)
    return Word::constant(a.bits >> lowest & lowBits(width));
  if (width == a.width())
    return a;
  if (a.term->op != Op::Concat)
    return sliceOf(*a.term, a.from() + lowest, width);
  Parts parts;
  unsigned at = 0;
  for (const Part &part : a.term->operands) {
    const unsigned from = std::max(at, lowest);
    const unsigned end = std::min(at + part.width, lowest + width);
    if (from < end)
      parts.push_back({field(part.word, from - at, end - from), end - from});
    at += part.width;
  }
  return concat(parts, a.term->owner);
}

Word operator&(Word a, Word b) {
  return bitwise(Op::And, a, b);
}

Word operator|(Word a, Word b) {
  return bitwise(Op::Or, a, b);
}

Word operator^(Word a, Word b) {
  return bitwise(Op::Xor, a, b);
}

Word operator!(Word a) {
  return inverted(a, 1);
}

Word operator<<(Word a, unsigned count) {
  if (!a.term)
    return Word::constant(count < 64 ? a.bits << count : 0);
  return concat({{{}, count}, {a, a.width()}});
}

Word operator>>(Word a, unsigned count) {
  return field(a, count, a.width());
}

Word isZero(Word a) {
  if (!a.term)
    return Word::constant(a.bits == 0);
  if (a.term->owner->isNonzero(a) || (is(a, Op::Or) && a == a.term->whole() &&
                                      areBytesOfPointer(a.term->operand(0), a.term->operand(1))))
    return {};
  if (const auto simple = byOneBit({a}, [](const Bits *values) { return values[0] == 0; }))
    return *simple;
  return makeTerm(Op::IsZero, 1, {a});
}

Word signExtended(Word a, unsigned from, unsigned width) {
  return concat(
      {{field(a, 0, from), from}, {copies(field(a, from - 1, 1), width - from), width - from}});
}

machine::Sum<Word> add(Word a, Word b, Word carry, unsigned width) {
  const auto split = [&](Word sum) {
    return machine::Sum<Word>{field(sum, 0, width), field(sum, width, 1)};
  };
  if (!a.term && !b.term && !carry.term) {
    const TwoWords whole = TwoWords{a.bits} + b.bits + carry.bits;
    return {Word::constant(whole & lowBits(width)), Word::constant(whole >> width & 1)};
  }
  if (comesBefore(b, a))
    std::swap(a, b);
  if (carry == Word::constant(1) && b == Word::constant(lowBits(width)))
    return {a, carry};
  if (carry == Word{} && (possibleBits(a) & possibleBits(b)) == 0)
    return {a | b, {}};
  const auto [value, carryOut] = addAddresses(a, b, carry, width);
  const auto sum = [](const Bits *values) { return TwoWords{values[0]} + values[1] + values[2]; };
  if (const auto simple = value ? std::nullopt : halvesByOneBit({a, b, carry}, width, sum))
    return {(*simple)[0], (*simple)[1]};
  const machine::Sum<Word> general =
      split(makeTerm(Op::Add, std::max({a.width(), b.width(), 1U}) + 1, {a, b, carry}, width));
  if (const std::optional<Word> settled = settledCarry(a, b, carry, width))
    return {value.value_or(general.value), *settled};
  if (const std::optional<Word> test = carryOut ? std::nullopt : zeroTestOf(a, b, carry, width))
    return {general.value, *test};
  return {value.value_or(general.value), carryOut.value_or(general.carry)};
}

machine::Product<Word> multiply(Word a, Word b, unsigned width) {
  if (comesBefore(b, a))
    std::swap(a, b);
  const auto times = [](const Bits *values) { return TwoWords{values[0]} * values[1]; };
  Word product;
  if (a.term && !b.term && std::popcount(b.bits) <= 1)
    product = b.bits == 0 ? b : a << std::countr_zero(b.bits);
  else if (const auto simple = halvesByOneBit({a, b}, width, times))
    return {(*simple)[0], (*simple)[1]};
  else
    product = makeTerm(Op::Multiply, a.width() + b.width(), {a, b});
  return {field(product, 0, width), field(product, width, width)};
}

Word applied(unsigned width, const Terms::Function &function, llvm::ArrayRef<Word> operands) {
  const auto cut = [=](const Bits *values) { return function(values) & lowBits(width); };
  if (const auto simple = byOneBit(operands, cut))
    return *simple;
  return llvm::find_if(operands, [](Word word) { return word.term; })
      ->term->owner->apply(width, cut, operands);
}

} // namespace atomc::audit::exact
