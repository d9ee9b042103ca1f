#pragma once

#include <gmpxx.h>

#include <optional>
#include <vector>

namespace atomc::amns {

/// Coefficients from degree 0 upwards.
using Polynomial = std::vector<mpz_class>;

/// The residue of least absolute value modulo 2^bits; 2^(bits - 1) itself becomes negative.
mpz_class signedResidue(const mpz_class &number, unsigned bits);

/// number / 2^bits to the nearest integer.
mpz_class roundedShift(const mpz_class &number, unsigned bits);

/// The largest absolute value of a coefficient.
mpz_class largestCoefficient(const Polynomial &a);

/// The integer polynomials modulo E = X^n - lambda, in exact arithmetic.
struct QuotientRing {
  unsigned n = 0;
  int lambda = 0;

  Polynomial constant(const mpz_class &value) const;
  Polynomial multiply(const Polynomial &a, const Polynomial &b) const;
  /// The most by which a product with `a` can multiply the largest coefficient.
  mpz_class gain(const Polynomial &a) const;

  bool isInvertibleModuloTwo(const Polynomial &a) const { return inverseModuloTwo(a).has_value(); }
  /// -1/a modulo 2^bits, in signed residues.
  std::optional<Polynomial> negatedInverse(const Polynomial &a, unsigned bits) const;
  /// About 2^bits / a over the rationals. It is far off if `a` is close to a divisor of zero, so
  /// whoever uses it must bound its error.
  Polynomial reciprocal(const Polynomial &a, unsigned bits) const;

private:
  std::optional<Polynomial> inverseModuloTwo(const Polynomial &a) const;
  /// Newton's step x * (2 * one - a * x).
  Polynomial refine(const Polynomial &a, const Polynomial &x, const mpz_class &one) const;
};

} // namespace atomc::amns
