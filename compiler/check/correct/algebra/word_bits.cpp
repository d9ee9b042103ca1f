#include "check/correct/algebra/word_bits.h"

#include "support/deadline.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace atomc::audit::exact {
namespace {

using algebra::Wide;

/// The stack must hold so many steps of recursion.
constexpr unsigned deepestBit = 3000;
/// Sums and products of these widths, with a register below them, have bounds that fit a Wide.
constexpr unsigned widestColumns = 65;
constexpr unsigned widestCarried = 32;

Wide onesBelow(unsigned width) {
  return (Wide{1} << width) - 1;
}

bool hasColumns(const Term &term) {
  return (term.op == Term::Op::Add || term.op == Term::Op::Multiply) && term.width <= widestColumns;
}

unsigned deeper(unsigned depth) {
  if (depth == deepestBit)
    throw GaveUp("a bit depends on too long a chain of others");
  return depth + 1;
}

/// One bit, as a constant or a slice. Unlike `field`, it builds nothing on the way.
Word oneBitOf(Word word, unsigned index) {
  if (is(word, Term::Op::Concat))
    for (const Part &part : word.term->operands) {
      if (index < part.width)
        return field(part.word, index, 1);
      index -= part.width;
    }
  return is(word, Term::Op::Concat) ? Word{} : field(word, index, 1);
}

} // namespace

// Bounds

/// The most that the low bits of a word can be.
Wide WordBits::boundOf(Word word, unsigned width) {
  if (is(word, Term::Op::Concat)) {
    Wide bound = 0;
    unsigned at = 0;
    for (const Part &part : word.term->operands) {
      if (at >= width)
        break;
      bound += boundOf(part.word, width - at) << at;
      at += part.width;
    }
    return bound;
  }
  width = std::min(width, word.width());
  if (!word.term || !hasColumns(*word.term))
    return word.term ? onesBelow(width) : word.bits & onesBelow(width);
  // The low bits of a sum are at most the sum of its low columns.
  const unsigned end = word.from() + width;
  return std::min(boundsOf(*word.term)[end], onesBelow(end)) >> word.from();
}

void WordBits::boundProduct(const Term &product, std::vector<Wide> &bounds) {
  std::array<std::vector<unsigned>, 2> places;
  for (const unsigned side : {0, 1})
    for (unsigned at = 0; at < product.operand(side).width(); ++at)
      if (oneBitOf(product.operand(side), at) != Word{})
        places[side].push_back(at);
  for (const unsigned i : places[0])
    for (const unsigned j : places[1])
      bounds[i + j + 1] += Wide{1} << (i + j);
  std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
}

void WordBits::boundSum(const Term &sum, std::vector<Wide> &bounds) {
  const auto boundOfAll = [&](const std::array<Word, 3> &addends, unsigned width) {
    return boundOf(addends[0], width) + boundOf(addends[1], width) + boundOf(addends[2], width + 1);
  };
  const Word carry = sum.operand(2);
  for (unsigned width = 0; width < bounds.size(); ++width)
    bounds[width] = boundOfAll({sum.operand(0), sum.operand(1), carry}, width);
  if (!is(carry, Term::Op::Add) || carry.from() + 1 != carry.term->width ||
      carry.from() > widestCarried)
    return;
  // It is the upper part of a longer sum. A column of a product that straddles the two parts cannot
  // be at its greatest in both, which only the bound on the whole shows.
  const Term &lower = *carry.term;
  const unsigned shift = carry.from();
  for (const unsigned first : {0, 1}) {
    const auto joined = [&](unsigned low, unsigned high) {
      return concat({{lower.operand(low), shift}, sum.operands[high]}, sum.owner);
    };
    const std::array<Word, 3> addends{joined(first, 0), joined(1 - first, 1), lower.operand(2)};
    for (unsigned width = 0; width < bounds.size(); ++width)
      bounds[width] = std::min(bounds[width], boundOfAll(addends, shift + width) >> shift);
  }
}

llvm::ArrayRef<Wide> WordBits::boundsOf(const Term &term) {
  if (const auto known = bounds_.find(&term); known != bounds_.end())
    return known->second;
  const llvm::SaveAndRestore descent(depth_, deeper(depth_));
  std::vector<Wide> bounds(term.width + 1);
  if (term.op == Term::Op::Add)
    boundSum(term, bounds);
  else
    boundProduct(term, bounds);
  return bounds_[&term] = std::move(bounds);
}

bool WordBits::takesNoCarry(const Term &term, unsigned index) {
  return hasColumns(term) && boundsOf(term)[index] >> index == 0;
}

// Bits

/// Nothing unless it is 0, a bit of an operand, or the carry into the whole sum.
std::optional<WordBits::Bit> WordBits::carryInto(const Term &sum, unsigned index) {
  if (index != 0 && sum.operand(0) == sum.operand(1))
    return bitOf(sum.operand(0), index - 1);
  if (takesNoCarry(sum, index))
    return BitForms::zero;
  // Two equal bits settle a carry, and two opposite ones pass it on.
  while (index-- > 0) {
    const Bit a = bitOf(sum.operand(0), index);
    const BitForms::Form differ = forms_.formOf(forms_.sum(a, bitOf(sum.operand(1), index)));
    if (differ != forms_.formOf(BitForms::one))
      return differ.empty() ? std::optional(a) : std::nullopt;
  }
  return bitOf(sum.operand(2), 0);
}

WordBits::Bit WordBits::compute(const Term &term, unsigned index) {
  switch (term.op) {
  case Term::Op::Not:
    return forms_.sum(BitForms::one, bitOf(term.operand(0), index));
  case Term::Op::And:
  case Term::Op::Or:
  case Term::Op::Xor: {
    const Bit a = bitOf(term.operand(0), index);
    const Bit b = bitOf(term.operand(1), index);
    const Bit both = term.op == Term::Op::Xor ? BitForms::zero : forms_.product(a, b);
    return term.op == Term::Op::And ? both : forms_.sum(forms_.sum(a, b), both);
  }
  case Term::Op::Add:
    if (const std::optional<Bit> carry = carryInto(term, index)) {
      const Bit a = bitOf(term.operand(0), index);
      return forms_.sum(forms_.sum(a, bitOf(term.operand(1), index)), *carry);
    }
    return forms_.variable();
  case Term::Op::Multiply:
    if (takesNoCarry(term, index)) {
      const std::vector<Bit> a = bitsOf(term.operand(0));
      return forms_.column(a, bitsOf(term.operand(1)), index);
    }
    return forms_.variable();
  case Term::Op::IsZero:
    return forms_.noneOf(bitsOf(term.operand(0)));
  default:
    // No slice of one bit is that of a concatenation or of copies. The rest may be any bit.
    return forms_.variable();
  }
}

WordBits::Bit WordBits::bitOf(Word word, unsigned index) {
  const Word slice = oneBitOf(word, index);
  if (!slice.term)
    return slice.bits;
  const std::pair key(slice.term, slice.from());
  if (const auto known = bits_.find(key); known != bits_.end())
    return known->second;
  const llvm::SaveAndRestore descent(depth_, deeper(depth_));
  const Bit bit = compute(*slice.term, slice.from());
  return bits_[key] = bit;
}

std::vector<WordBits::Bit> WordBits::bitsOf(Word word) {
  std::vector<Bit> bits;
  for (const Part &part : partsOf(word))
    for (unsigned index = 0; index < part.width; ++index)
      bits.push_back(bitOf(part.word, index));
  return bits;
}

void WordBits::define(Word word, unsigned index, Bit bit) {
  if (const Word slice = oneBitOf(word, index); slice.term)
    bits_.try_emplace({slice.term, slice.from()}, bit);
}

} // namespace atomc::audit::exact
