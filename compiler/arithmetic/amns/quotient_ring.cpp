#include "arithmetic/amns/quotient_ring.h"

#include <llvm/ADT/BitVector.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

namespace atomc::amns {

mpz_class signedResidue(const mpz_class &number, unsigned bits) {
  return number - (roundedShift(number, bits) << bits);
}

mpz_class roundedShift(const mpz_class &number, unsigned bits) {
  return (2 * number + (mpz_class(1) << bits)) >> (bits + 1);
}

mpz_class largestCoefficient(const Polynomial &a) {
  mpz_class largest;
  for (const mpz_class &coefficient : a)
    largest = std::max<mpz_class>(largest, abs(coefficient));
  return largest;
}

Polynomial QuotientRing::constant(const mpz_class &value) const {
  Polynomial a(n);
  a[0] = value;
  return a;
}

Polynomial QuotientRing::multiply(const Polynomial &a, const Polynomial &b) const {
  Polynomial product(2 * static_cast<std::size_t>(n));
  for (unsigned i = 0; i < n; ++i)
    for (unsigned j = 0; j < n; ++j)
      mpz_addmul(product[i + j].get_mpz_t(), a[i].get_mpz_t(), b[j].get_mpz_t());
  for (unsigned i = 0; i < n; ++i)
    product[i] += lambda * product[n + i];
  product.resize(n);
  return product;
}

/// Coefficient 0 of a product has the most terms that wrap round.
mpz_class QuotientRing::gain(const Polynomial &a) const {
  mpz_class wrapped;
  for (unsigned i = 1; i < n; ++i)
    wrapped += abs(a[i]);
  return abs(a[0]) + std::abs(lambda) * wrapped;
}

/// Gauss-Jordan elimination on the matrix of multiplication by `a`, beside the vector of 1.
std::optional<Polynomial> QuotientRing::inverseModuloTwo(const Polynomial &a) const {
  std::vector<llvm::BitVector> rows(n, llvm::BitVector(n + 1));
  for (unsigned k = 0; k < n; ++k)
    for (unsigned j = 0; j < n; ++j)
      rows[k][j] = mpz_odd_p(a[(n + k - j) % n].get_mpz_t()) && (j <= k || lambda % 2 != 0);
  rows[0].set(n);
  for (unsigned column = 0; column < n; ++column) {
    const auto pivot = std::find_if(rows.begin() + column, rows.end(),
                                    [&](const llvm::BitVector &row) { return row[column]; });
    if (pivot == rows.end())
      return std::nullopt;
    std::iter_swap(rows.begin() + column, pivot);
    for (unsigned k = 0; k < n; ++k)
      if (k != column && rows[k][column])
        rows[k] ^= rows[column];
  }
  Polynomial inverse(n);
  for (unsigned k = 0; k < n; ++k)
    inverse[k] = rows[k].test(n) ? 1 : 0;
  return inverse;
}

Polynomial QuotientRing::refine(const Polynomial &a, const Polynomial &x,
                                const mpz_class &one) const {
  Polynomial factor = multiply(a, x);
  for (mpz_class &coefficient : factor)
    coefficient = -coefficient;
  factor[0] += 2 * one;
  return multiply(x, factor);
}

std::optional<Polynomial> QuotientRing::negatedInverse(const Polynomial &a, unsigned bits) const {
  std::optional<Polynomial> inverse = inverseModuloTwo(a);
  if (!inverse)
    return std::nullopt;
  for (unsigned right = 1; right < bits; right *= 2) {
    inverse = refine(a, *inverse, 1);
    for (mpz_class &coefficient : *inverse)
      coefficient = signedResidue(coefficient, bits);
  }
  for (mpz_class &coefficient : *inverse)
    coefficient = signedResidue(-coefficient, bits);
  return inverse;
}

/// Inverts the values at the complex roots of E and interpolates, in floating point. Newton's
/// method then removes every trace of its rounding, so that all machines agree.
Polynomial QuotientRing::reciprocal(const Polynomial &a, unsigned bits) const {
  using Complex = std::complex<double>;
  const double radius = std::pow(std::abs(lambda), 1.0 / n);
  std::vector<Complex> estimate(n);
  for (unsigned k = 0; k < n; ++k) {
    const Complex root = std::polar(radius, std::numbers::pi * (2 * k + (lambda < 0)) / n);
    Complex value;
    for (unsigned i = n; i-- > 0;)
      value = value * root + a[i].get_d();
    Complex term = 1.0 / (value * static_cast<double>(n));
    for (unsigned i = 0; i < n; ++i, term /= root)
      estimate[i] += term;
  }

  const unsigned precision = bits + 64;
  Polynomial x(n);
  for (unsigned i = 0; i < n; ++i)
    if (const double scaled = std::ldexp(estimate[i].real(), static_cast<int>(precision));
        std::isfinite(scaled))
      x[i] = scaled;
  for (unsigned step = 0; step < 4; ++step) {
    x = refine(a, x, mpz_class(1) << precision);
    for (mpz_class &coefficient : x)
      coefficient = roundedShift(coefficient, precision);
  }
  for (mpz_class &coefficient : x)
    coefficient = roundedShift(coefficient, precision - bits);
  return x;
}

} // namespace atomc::amns
