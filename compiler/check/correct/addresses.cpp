#include "check/correct/addresses.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace atomc::audit::exact {
namespace {

using machine::lowBits;

bool isAddressSlice(Word word, unsigned from, unsigned width) {
  return is(word, Term::Op::Address) && word.from() == from && word.width() == width;
}

/// Whether each is a constant, or those bits of an address.
bool areAffine(Word a, Word b, unsigned from, unsigned width) {
  return (!a.term || isAddressSlice(a, from, width)) && (!b.term || isAddressSlice(b, from, width));
}

/// The sum of the addresses that the words are slices of. A constant counts as it is.
Word sumOfAddresses(Terms &terms, Word a, Word b, Bits carry) {
  Terms::Bases bases;
  for (const Word word : {a, b}) {
    carry += word.term ? word.term->offset : word.bits;
    if (word.term)
      for (const auto &[object, factor] : terms.basesOf(*word.term))
        bases[object] += factor;
  }
  return terms.address(bases, carry);
}

/// The carry of a + b + carry where b is the complement of a pointer into the object that a points
/// into. No object wraps around, so the pointers compare as their offsets do.
std::optional<Word> carryOfComparison(Terms &terms, Word a, Word b, Bits carry) {
  if (!b.term)
    return std::nullopt;
  const std::optional<Place> left = terms.placeOf(a);
  const std::optional<Place> right = terms.placeOf(invertedAddress(b));
  if (!left || !right || left->object != right->object)
    return std::nullopt;
  return Word::constant(left->offset + carry > right->offset);
}

AddressSum addWhole(Terms &terms, Word a, Word b, Bits carry) {
  AddressSum sum{sumOfAddresses(terms, a, b, carry)};
  if (sum.value->term)
    return sum;
  sum.carry = carryOfComparison(terms, a, b, carry);
  if (!sum.carry)
    sum.carry = carryOfComparison(terms, b, a, carry);
  return sum;
}

/// The high bytes of two numbers, with the carry out of their low bytes, are part of a whole sum.
AddressSum addHighBytes(Word a, Word b, const Term &low) {
  Terms &terms = *low.owner;
  if (low.operand(2).term)
    return {};
  for (const unsigned first : {0, 1}) {
    const Word left = concat({{low.operand(first), 8}, {a, 8}});
    const Word right = concat({{low.operand(1 - first), 8}, {b, 8}});
    if (!areAffine(left, right, 0, 16))
      continue;
    AddressSum sum = addWhole(terms, left, right, low.operand(2).bits);
    sum.value = field(*sum.value, 8, 8);
    return sum;
  }
  return {};
}

} // namespace

Word Terms::addObject(std::uint32_t bytes, unsigned alignment, bool apart) {
  objects_.push_back({bytes, alignment, apart});
  return address({{objects_.size() - 1, 1}}, 0);
}

Word Terms::address(const Bases &bases, Bits offset) {
  Sum sum{.alignedBits = pointerBits_};
  for (const auto &[object, factor] : bases)
    if (const Bits kept = factor & lowBits(pointerBits_)) {
      sum.bases[object] = kept;
      sum.alignedBits =
          std::min<unsigned>(sum.alignedBits, std::countr_zero(objects_[object].alignment));
    }
  offset &= lowBits(pointerBits_);
  if (sum.bases.empty())
    return Word::constant(offset);
  const auto [number, isNew] = sumNumbers_.try_emplace(sum.bases, sums_.size());
  if (isNew)
    sums_.push_back(std::move(sum));
  return make(
      {.op = Term::Op::Address, .width = pointerBits_, .detail = number->second, .offset = offset});
}

std::optional<Place> Terms::placeOf(Word address) const {
  if (!isAddressSlice(address, 0, pointerBits_))
    return std::nullopt;
  const Bases &bases = basesOf(*address.term);
  const auto &[object, factor] = *bases.begin();
  if (bases.size() != 1 || factor != 1 || address.term->offset > objects_[object].bytes)
    return std::nullopt;
  return Place{object, static_cast<std::uint32_t>(address.term->offset)};
}

bool Terms::isNonzero(Word address) const {
  if (!isAddressSlice(address, 0, pointerBits_) || placeOf(address))
    return placeOf(address).has_value();
  const Bases &bases = basesOf(*address.term);
  if (bases.size() != 2)
    return false;
  auto [first, plus] = std::pair<unsigned, Bits>(*bases.begin());
  auto [second, minus] = std::pair<unsigned, Bits>(*bases.rbegin());
  if (plus != 1)
    std::tie(first, plus, second, minus) = std::tuple(second, minus, first, plus);
  const auto bytesOf = [&](unsigned object) {
    return std::pair<std::int64_t, std::int64_t>(
        object == 0 ? usedStack_ : std::pair(0U, objects_[object].bytes));
  };
  const auto [toStart, toEnd] = bytesOf(first);
  const auto [fromStart, fromEnd] = bytesOf(second);
  const std::int64_t offset = llvm::SignExtend64(address.term->offset, pointerBits_);
  // It is then the distance from a byte of one object to a byte of the other.
  return plus == 1 && minus == lowBits(pointerBits_) &&
         (objects_[first].apart || objects_[second].apart) && toStart < toEnd &&
         fromStart < fromEnd && offset > toStart - fromEnd && offset < toEnd - fromStart;
}

/// The bits of a sum do not depend on higher ones of its offset, so those are cleared.
Word sliceOfAddress(const Term &address, unsigned from, unsigned width) {
  const Bits offset = address.offset & lowBits(from + width);
  if (from + width <= address.owner->alignedBits(address))
    return Word::constant(offset >> from);
  Term cut = address;
  cut.offset = offset;
  const Term *term = offset == address.offset ? &address : address.owner->make(cut).term;
  return {term, Bits{from} << 32 | width};
}

Word invertedAddress(Word slice) {
  Terms &terms = *slice.term->owner;
  Terms::Bases bases = terms.basesOf(*slice.term);
  for (auto &entry : bases)
    entry.second = -entry.second;
  return field(terms.address(bases, ~slice.term->offset), slice.from(), slice.width());
}

std::optional<Word> joinedAddress(const Part &low, const Part &high) {
  if (!is(high.word, Term::Op::Address) || low.width > high.word.from())
    return std::nullopt;
  Term address = *high.word.term;
  const unsigned end = high.word.from();
  const unsigned from = end - low.width;
  // Within the alignment, bits of the offset can change with no carry.
  if (!low.word.term && end <= address.owner->alignedBits(address))
    address.offset = (address.offset & ~(lowBits(low.width) << from)) | low.word.bits << from;
  else if (!isAddressSlice(low.word, from, low.width) || low.word.term->detail != address.detail ||
           low.word.term->offset != (address.offset & lowBits(end)))
    return std::nullopt;
  return sliceOfAddress(*address.owner->make(address).term, from, low.width + high.width);
}

AddressSum addAddresses(Word a, Word b, Word carry, unsigned width) {
  if (is(carry, Term::Op::Add) && carry.from() == 8 && carry.term->detail == 8 && width == 8 &&
      carry.term->owner->pointerBits() == 16 && areAffine(a, b, 8, 8) &&
      areAffine(carry.term->operand(0), carry.term->operand(1), 0, 8))
    return addHighBytes(a, b, *carry.term);
  const Word address = is(a, Term::Op::Address) ? a : b;
  if (carry.term || !is(address, Term::Op::Address))
    return {};
  Terms &terms = *address.term->owner;
  if (areAffine(a, b, 0, width))
    return width == terms.pointerBits()
               ? addWhole(terms, a, b, carry.bits)
               : AddressSum{field(sumOfAddresses(terms, a, b, carry.bits), 0, width)};
  const Word other = address == a ? b : a;
  if (other.term || address.width() != width)
    return {};
  const Word addend = Word::constant((other.bits + carry.bits) << address.from());
  return {field(sumOfAddresses(terms, address, addend, 0), address.from(), width)};
}

bool areBytesOfPointer(Word a, Word b) {
  if (!is(a, Term::Op::Address) || !is(b, Term::Op::Address))
    return false;
  if (a.from() > b.from())
    std::swap(a, b);
  return a.term->owner->isNonzero(concat({{a, a.width()}, {b, b.width()}}));
}

} // namespace atomc::audit::exact
