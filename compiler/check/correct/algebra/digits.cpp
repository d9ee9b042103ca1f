#include "check/correct/algebra/digits.h"

#include "check/correct/algebra/rewriting.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {
namespace {

/// A quotient with more values than one more than this is not worked out.
constexpr unsigned mostComparisons = 2;

Interval quotientsOf(const Interval &range, unsigned bits) {
  return {range.low >> bits, range.high >> bits};
}

} // namespace

Polynomial Digits::atLeastZero(const Polynomial &value) {
  const Polynomial opposite = Polynomial(-1) - value;
  for (const auto &[compared, bit] : comparisons_)
    if (compared == value || compared == opposite)
      return compared == value ? bit : Polynomial(1) - bit;
  return comparisons_.emplace_back(value, equations_.atLeastZero(value, equations_.rangeOf(value)))
      .second;
}

/// The quotient by 2^bits is the least that it can be, and one more for each further multiple that
/// the value reaches.
std::optional<Polynomial> Digits::floorOf(const Polynomial &value, unsigned bits) {
  const auto [least, most] = quotientsOf(equations_.rangeOf(value), bits);
  if (most - least > mostComparisons)
    return std::nullopt;
  Polynomial quotient(least);
  for (mpz_class next = least + 1; next <= most; ++next)
    quotient = quotient + atLeastZero(value - Polynomial(next << bits));
  return quotient;
}

/// A polynomial that is congruent modulo 2^bits, with small coefficients.
Polynomial Digits::residueOf(const Polynomial &value, unsigned bits) {
  const Dyadic rewritten =
      *rewrite(equations_, {value},
               {.modulo = Rewriting::Modulo::PowerOfTwoToZero, .bits = bits, .only = &followed_});
  std::vector<Polynomial::Term> terms =
      (rewritten.shift == 0 ? rewritten.numerator : value).terms();
  for (Polynomial::Term &term : terms)
    term.coefficient = leastResidue(term.coefficient, bits);
  return Polynomial(std::move(terms));
}

bool Digits::hasUnknownQuotient(const Polynomial &value) const {
  return llvm::any_of(value.terms(), [&](const Polynomial::Term &term) {
    return llvm::any_of(term.monomial, [&](Polynomial::Power power) {
      return wrapped_.contains(equations_.atoms[power.variable].source);
    });
  });
}

void Digits::define(unsigned atom, const Polynomial &value, unsigned bits) {
  Interval &range = equations_.atoms[atom].range;
  // A long series of sums is rewritten only once, when its digits are asked for.
  if (range.within(Interval::ofBits(bits)) && !hasUnknownQuotient(value)) {
    const Polynomial residue = residueOf(value, bits);
    if (const Interval quotients = quotientsOf(equations_.rangeOf(residue), bits);
        quotients.isSingle()) {
      const Polynomial exact = residue - Polynomial(quotients.low << bits);
      equations_.sourceOf(atom).value = {exact};
      if (const Interval both = meet(range, equations_.rangeOf(exact)); !both.isEmpty())
        range = both;
      follow(atom);
      return;
    }
  }
  defineWrapped(atom, value, bits);
}

void Digits::defineWrapped(unsigned atom, const Polynomial &value, unsigned bits) {
  const bool isRemainder = equations_.atoms[atom].range.within(Interval::ofBits(bits));
  std::optional<Polynomial> quotient = isRemainder ? floorOf(value, bits) : std::nullopt;
  if (!quotient) {
    const Polynomial multiple = value - Polynomial::variable(atom);
    Samples samples = equations_.samplesOf(multiple);
    for (mpz_class &sample : samples)
      sample >>= bits;
    quotient = equations_.unknown(quotientsOf(equations_.rangeOf(multiple), bits), samples);
  }
  equations_.sourceOf(atom).value = {value - *quotient * twoTo(bits)};
  wrapped_.insert(equations_.atoms[atom].source);
  follow(atom);
}

/// These bits depend only on the residue. That is lower + 2^from upper, so they are the low bits of
/// upper plus the quotient of lower.
std::optional<Polynomial> Digits::bitsOf(const Polynomial &value, unsigned from, unsigned width) {
  const Polynomial residue = residueOf(value, from + width);
  std::vector<Polynomial::Term> lower, upper;
  for (const auto &[monomial, coefficient] : residue.terms()) {
    lower.push_back({monomial, from == 0 ? mpz_class() : leastResidue(coefficient, from)});
    upper.push_back({monomial, (coefficient - lower.back().coefficient) >> from});
  }
  const std::optional<Polynomial> carry = floorOf(Polynomial(std::move(lower)), from);
  if (!carry)
    return std::nullopt;
  const Polynomial shifted = Polynomial(std::move(upper)) + *carry;
  const std::optional<Polynomial> above = floorOf(shifted, width);
  return above ? std::optional(shifted - *above * twoTo(width)) : std::nullopt;
}

std::optional<Polynomial> Digits::sliceOf(const Polynomial &whole, unsigned from, unsigned width) {
  const std::optional<unsigned> atom = followed_.empty() ? std::nullopt : Equations::atomOf(whole);
  if (!atom)
    return std::nullopt;
  const Atom own = equations_.atoms[*atom];
  if (!followed_.contains(own.source) || width >= own.width)
    return std::nullopt;
  const auto [known, isNew] = slices_.try_emplace({own.source, from, width});
  if (!isNew)
    return known->second;
  // All but a constant lowest bit is the whole again, which needs no comparison.
  if (from == 1 && from + width == own.width)
    if (const std::optional<mpz_class> parity = constantOf(residueOf(whole, 1))) {
      equations_.atoms[equations_.sliceAtom(own.source, 0, 1)].range = Interval::of(*parity);
      return std::nullopt;
    }
  return known->second = bitsOf(whole, from, width);
}

Polynomial Digits::unwrapped(const Polynomial &value) {
  const std::optional<unsigned> atom = Equations::atomOf(value);
  if (!atom || !equations_.isWhole(*atom) || !hasUnknownQuotient(value))
    return value;
  return bitsOf(value, 0, equations_.atoms[*atom].width).value_or(value);
}

Polynomial Digits::remainderOf(const Polynomial &value, unsigned bits) {
  if (const std::optional<Polynomial> low = bitsOf(value, 0, bits))
    return *low;
  Samples samples = equations_.samplesOf(value);
  for (mpz_class &sample : samples)
    sample &= twoTo(bits) - 1;
  return equations_.unknown(Interval::ofBits(bits), samples);
}

Polynomial Digits::exclusiveOr(const Polynomial &a, const Polynomial &b) {
  for (const auto &[left, right, sum] : exclusiveOrs_)
    if ((left == a && right == b) || (left == b && right == a))
      return sum;
  Samples samples = equations_.samplesOf(a);
  for (const auto &[sample, other] : llvm::zip(samples, equations_.samplesOf(b)))
    sample ^= other;
  // In two's complement, no operand and so no sum has more bits than these.
  const Interval both = join(equations_.rangeOf(a), equations_.rangeOf(b));
  Interval range = Interval::ofBits(bitLength(both.magnitude()));
  range.low = both.isSigned() ? mpz_class(-1 - range.high) : 0;
  return exclusiveOrs_.emplace_back(std::array{a, b, equations_.unknown(range, samples)})[2];
}

bool Digits::isWithin(const Polynomial &value, const Interval &range) {
  const Dyadic rewritten = *rewrite(equations_, {value}, {.only = &followed_});
  return equations_.rangeOf(rewritten.numerator)
      .within(range * Interval::of(twoTo(rewritten.shift)));
}

} // namespace atomc::audit::exact
