#pragma once

#include "algebra/interval.h"
#include "algebra/polynomial.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <array>
#include <deque>

namespace atomc::audit::exact {

using algebra::Polynomial;
using Interval = algebra::Interval<mpz_class>;
using Monomial = Polynomial::Monomial;

/// Values in a few runs that meet the preconditions. They only suggest what to prove.
constexpr unsigned sampleCount = 4;
using Samples = std::array<mpz_class, sampleCount>;

/// A polynomial divided by 2^shift.
struct Dyadic {
  Polynomial numerator;
  unsigned shift = 0;
};

/// A variable of the polynomials: some of the bits of a source, or the whole of it.
struct Atom {
  unsigned source = 0;
  unsigned from = 0;
  unsigned width = 0;
  Interval range;
};

/// An integer of a run. Only a natural number has slices.
struct Source {
  /// Its atoms, the whole first.
  llvm::SmallVector<unsigned, 4> atoms;
  /// Where slices begin and end, in order. The slices between neighbours are its segments.
  llvm::SmallVector<unsigned, 4> cuts;
  Samples samples;
  /// In the atoms of older sources: what it equals, and what it is congruent to modulo n.
  std::optional<Dyadic> value;
  std::optional<Dyadic> residue;
  /// Polynomials that are not negative.
  std::vector<Polynomial> facts;

  /// How the rewriting treats it, which no verdict rests on. `pivot` is the lowest bit of the
  /// segment that is eliminated. A quotient's remaining segments multiply n.
  bool chosen = false;
  std::optional<unsigned> pivot;
  bool isQuotient = false;
  /// Its value has a multiple of a power of two in it, of which nothing is known.
  bool isRemainder = false;
};

/// x * y = -1 modulo 2^bits, for two whole atoms.
struct Inverse {
  unsigned x = 0;
  unsigned y = 0;
  unsigned bits = 0;
};

/// What holds of the integers in every run that meets the preconditions. Each range, definition and
/// fact is true in all of them, and every proof uses nothing else.
class Equations {
public:
  /// A new source, of which nothing else is known.
  Polynomial unknown(const Interval &range, Samples samples);
  /// An atom for a natural number in that range.
  Polynomial named(const Polynomial &value, const Interval &range);
  /// Some bits of a whole atom, or of a constant.
  Polynomial slice(const Polynomial &whole, unsigned from, unsigned width);
  unsigned sliceAtom(unsigned source, unsigned from, unsigned width);
  llvm::SmallVector<unsigned, 4> segmentsOf(unsigned source);
  /// A bit for whether the polynomial, which lies in that range, is not negative.
  Polynomial atLeastZero(const Polynomial &value, const Interval &range);

  /// The atom that it is, if it is just one.
  static std::optional<unsigned> atomOf(const Polynomial &polynomial);
  Source &sourceOf(unsigned atom) { return sources[atoms[atom].source]; }
  bool isWhole(unsigned atom) const { return sources[atoms[atom].source].atoms[0] == atom; }
  bool isBit(unsigned atom) const { return atoms[atom].range.within({0, 1}); }
  /// Any other atom is a condition, or a count of carries.
  bool isLimb(unsigned atom) const { return atoms[atom].range.magnitude() > 15; }

  /// With the square of a bit as that bit, and an atom of one value as that value.
  Polynomial simplified(const Polynomial &polynomial) const;
  Polynomial times(const Polynomial &a, const Polynomial &b) const { return simplified(a * b); }
  Interval rangeOf(const Monomial &monomial) const;
  Interval rangeOf(const Polynomial &polynomial) const;
  mpz_class sampleOf(unsigned atom, unsigned run) const;
  mpz_class sampleOf(const Monomial &monomial, unsigned run) const;
  Samples samplesOf(const Polynomial &polynomial) const;
  bool seemsZero(unsigned atom) const;

  /// A function of polynomials in a few bits, by its truth table. Nothing for other polynomials, or
  /// if the function gives nothing somewhere.
  using Table = llvm::function_ref<std::optional<mpz_class>(llvm::ArrayRef<mpz_class>)>;
  std::optional<Polynomial> tabulate(llvm::ArrayRef<Polynomial> operands, Table function) const;

  std::deque<Atom> atoms;
  std::deque<Source> sources;
  std::vector<Inverse> inverses;
  /// n, which is odd: a constant or a whole atom.
  std::optional<Polynomial> modulus;

private:
  std::optional<std::vector<unsigned>> bitsIn(llvm::ArrayRef<Polynomial> polynomials) const;
};

inline mpz_class twoTo(unsigned exponent) {
  return mpz_class(1) << exponent;
}

/// The value of a polynomial that has no variable.
inline std::optional<mpz_class> constantOf(const Polynomial &polynomial) {
  if (!polynomial.isConstant())
    return std::nullopt;
  return polynomial.isZero() ? 0 : polynomial.terms()[0].coefficient;
}

/// The residue modulo 2^bits that is nearest to zero.
mpz_class leastResidue(const mpz_class &value, unsigned bits);

} // namespace atomc::audit::exact
