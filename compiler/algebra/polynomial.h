#pragma once

#include <gmpxx.h>
#include <llvm/ADT/SmallVector.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace atomc::algebra {

/// With integer coefficients, in numbered variables. A term costs only the variables that it has.
/// An operation whose result would be too large to be of use throws GaveUp.
class Polynomial {
public:
  struct Power {
    unsigned variable : 24;
    unsigned exponent : 8;

    bool operator==(const Power &) const = default;
    bool operator<(const Power &other) const {
      return variable != other.variable ? variable < other.variable : exponent < other.exponent;
    }
  };
  /// The highest variable first, and no exponent zero, so that `<` is the lexicographic term order.
  using Monomial = llvm::SmallVector<Power, 8>;

  struct Term {
    Monomial monomial;
    mpz_class coefficient;

    /// Nothing unless both the monomial and the coefficient divide.
    std::optional<Term> dividedBy(const Term &divisor) const;
    bool operator==(const Term &) const = default;
  };

  Polynomial() = default;
  explicit Polynomial(Term term);
  /// Their sum.
  explicit Polynomial(std::vector<Term> terms);
  explicit Polynomial(const mpz_class &constant) : Polynomial(Term{{}, constant}) {}
  static Polynomial variable(unsigned variable, unsigned exponent = 1);

  static Monomial product(const Monomial &a, const Monomial &b);

  /// The largest monomial first, and no coefficient zero.
  const std::vector<Term> &terms() const { return terms_; }
  bool isZero() const { return terms_.empty(); }
  bool isConstant() const { return variableCount() == 0; }
  /// One more than the highest variable that occurs.
  unsigned variableCount() const;
  unsigned degreeIn(unsigned variable) const;
  /// What multiplies that power of the variable.
  Polynomial coefficientOf(unsigned variable, unsigned exponent) const;
  /// The greatest common divisor of the coefficients, with the sign of the first.
  mpz_class content() const;

  Polynomial operator+(const Polynomial &other) const { return plus(1, other); }
  Polynomial operator-(const Polynomial &other) const { return plus(-1, other); }
  Polynomial operator*(const Polynomial &other) const;
  Polynomial operator*(const mpz_class &factor) const;
  bool operator==(const Polynomial &) const = default;

  /// With each coefficient 0 or 1.
  Polynomial modTwo() const;
  /// Over the integers, or modulo 2 for operands that modTwo() gave. Nothing if there is a
  /// remainder.
  std::optional<Polynomial> dividedBy(const Polynomial &divisor, bool moduloTwo) const;

  /// Its value in a ring (see ring.h), where `valueOf` gives that of each variable.
  template <class Ring, class ValueOf> auto evaluate(Ring &&ring, ValueOf &&valueOf) const {
    std::optional<decltype(ring.integer(0))> sum;
    for (const Term &term : terms_) {
      auto product = ring.integer(term.coefficient);
      for (const Power power : term.monomial)
        for (unsigned count = 0; count < power.exponent; ++count)
          product = ring.multiply(product, valueOf(power.variable));
      sum = sum ? ring.add(*sum, product) : product;
    }
    return sum ? *sum : ring.integer(0);
  }
  /// `names` has an entry for each variable that occurs.
  std::string text(std::span<const std::string> names) const;

private:
  Polynomial plus(int sign, const Polynomial &other) const;

  std::vector<Term> terms_;
};

} // namespace atomc::algebra
