#pragma once

#include "curves/formulas/polynomial.h"

#include <memory>

namespace atomc::formulas {

/// A polynomial together with the way that it was computed. The search for a proof reads the
/// expanded polynomial. Z3 is given the computation, so a wrong expansion proves nothing.
class Expression {
public:
  enum class Op { Polynomial, Add, Subtract, Multiply };

  Expression() : Expression(Polynomial()) {}
  explicit Expression(Polynomial polynomial);
  static Expression constant(const mpz_class &value) { return Expression(Polynomial(value)); }
  static Expression variable(unsigned id) { return Expression(Polynomial::variable(id)); }

  Expression operator+(const Expression &other) const;
  Expression operator-(const Expression &other) const;
  Expression operator-() const { return Expression() - *this; }
  Expression operator*(const Expression &other) const;
  Expression power(unsigned exponent) const;

  const Polynomial &expanded() const;
  Op op() const;
  /// Unless the op is Polynomial.
  const Expression &left() const;
  const Expression &right() const;
  /// The same for copies of one expression, while any of them lives.
  const void *identity() const { return node_.get(); }

private:
  struct Node;
  Expression(Op op, const Expression &left, const Expression &right, Polynomial expanded);
  bool isLiteral(int value) const;

  std::shared_ptr<const Node> node_;
};

} // namespace atomc::formulas
