#pragma once

#include "support/deadline.h"

#include <gmpxx.h>

#include <map>
#include <optional>
#include <vector>

namespace atomc::verify {

/// With integer coefficients, in any number of variables.
struct IntegerPolynomial {
  /// Its variables in order, each as often as its exponent says.
  using Monomial = std::vector<unsigned>;
  /// No coefficient is zero.
  std::map<Monomial, mpz_class> terms;

  static IntegerPolynomial constant(const mpz_class &value);
  static IntegerPolynomial variable(unsigned id) { return {{{{id}, 1}}}; }

  IntegerPolynomial operator+(const IntegerPolynomial &other) const;
  IntegerPolynomial operator-(const IntegerPolynomial &other) const;
  /// Throws GaveUp if the product is too large.
  IntegerPolynomial operator*(const IntegerPolynomial &other) const;
};

/// Cofactors with which the relations add up to the goal, if dividing by them finds any.
std::optional<std::vector<IntegerPolynomial>>
findCofactors(const IntegerPolynomial &goal, const std::vector<IntegerPolynomial> &relations,
              const Deadline &deadline);

} // namespace atomc::verify
