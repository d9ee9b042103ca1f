#pragma once

#include "curves/field.h"

#include <span>

namespace atomc::formulas {

/// With integer coefficients, in variables numbered below `maxVariables`. An operation whose result
/// would be too large to be of use throws GaveUp.
class Polynomial {
public:
  static constexpr unsigned maxVariables = 16;

  /// One byte for each variable's exponent, so that adding multiplies, and `<` is a term order.
  __extension__ typedef unsigned __int128 Monomial;
  static unsigned exponentOf(Monomial monomial, unsigned variable) {
    return static_cast<unsigned>(monomial >> (8 * variable)) & 0xff;
  }

  struct Term {
    Monomial monomial = 0;
    mpz_class coefficient;

    bool operator==(const Term &) const = default;
  };

  Polynomial() = default;
  explicit Polynomial(const mpz_class &constant);
  static Polynomial variable(unsigned variable, unsigned exponent = 1);

  /// The largest monomial first, and no coefficient zero.
  const std::vector<Term> &terms() const { return terms_; }
  bool isZero() const { return terms_.empty(); }
  bool isConstant() const { return isZero() || terms_.front().monomial == 0; }
  unsigned degreeIn(unsigned variable) const;
  /// What multiplies that power of the variable.
  Polynomial coefficientOf(unsigned variable, unsigned exponent) const;
  /// The greatest common divisor of the coefficients, with the sign of the first.
  mpz_class content() const;

  Polynomial operator+(const Polynomial &other) const;
  Polynomial operator-(const Polynomial &other) const { return *this + -other; }
  Polynomial operator-() const;
  Polynomial operator*(const Polynomial &other) const;
  bool operator==(const Polynomial &) const = default;

  /// With each coefficient 0 or 1.
  Polynomial modTwo() const;
  /// Over the integers, or modulo 2 for operands that modTwo() gave. Nothing if there is a
  /// remainder.
  std::optional<Polynomial> dividedBy(const Polynomial &divisor, bool moduloTwo) const;

  /// `values` and `names` have an entry for each variable that occurs.
  mpz_class evaluate(const curves::Field &field, std::span<const mpz_class> values) const;
  std::string text(std::span<const std::string> names) const;

private:
  std::vector<Term> terms_;
};

} // namespace atomc::formulas
