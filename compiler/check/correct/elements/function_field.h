#pragma once

#include "algebra/polynomial.h"
#include "curves/addition_law.h"

#include <deque>
#include <set>

namespace atomc::audit::exact {

/// Rational functions over a curve's field: of the coordinates of some points of the curve, and of
/// free variables. It is a ring in the sense of algebra/ring.h. Each function is kept once, and
/// each operation is done once.
///
/// A polynomial is reduced by the curve's equation for each point, which does not change its value.
class FunctionField {
public:
  /// Its number, from 0.
  using Function = unsigned;
  using Monomial = algebra::Polynomial::Monomial;
  /// The largest monomial first, and no coefficient zero.
  using Sum = std::map<Monomial, mpz_class, std::greater<>>;

  /// A finite point.
  struct Affine {
    Function x, y;
  };

  explicit FunctionField(const curves::CurveGroup &curve);

  Function constant(const mpz_class &element) { return of(sumOf(element)); }
  Function integer(const mpz_class &value) { return constant(field_.integer(value)); }
  Function variable(unsigned number);
  /// Any finite point of the curve. It gives up if there are too many.
  Affine point(unsigned number);

  Function add(Function a, Function b) { return apply(Op::Add, a, b); }
  Function subtract(Function a, Function b) { return apply(Op::Subtract, a, b); }
  Function multiply(Function a, Function b) { return apply(Op::Multiply, a, b); }
  /// The caller shows that the divisor is not zero. So no denominator is, and a function is zero
  /// just where its numerator is.
  Function divide(Function a, Function b) { return apply(Op::Divide, a, b); }
  Function power(Function a, unsigned exponent);

  /// The numerator, made monic and divided by each free variable of `units` that divides it. If
  /// none of those is zero, it is zero just where the function is.
  Function coreOf(Function a, const std::set<unsigned> &units);
  /// Whether a core is a variable plus what has only lower ones.
  bool isSolved(Function core) const;
  /// The numerator, with that variable replaced by its value where such a core is zero.
  Function solvedWith(Function a, Function core);
  /// Its number, if it is a free variable.
  std::optional<unsigned> variableOf(Function a) const;
  /// The terms of the numerator.
  std::size_t sizeOf(Function a) const { return functions_[a]->first.size(); }

  /// The terms of curves::SymbolicCurve. The caller shows that they apply.
  Function equation(Affine p) { return evaluate(equation_, p); }
  Function orderTwoTest(Affine p) { return evaluate(orderTwoTest_, p); }
  std::array<Function, 2> edwardsDenominators(Affine p, Affine q);
  Affine negate(Affine p) { return evaluate(negation_, p); }
  Affine sum(Affine p, Affine q) { return evaluate(sum_, p, q); }
  Affine twice(Affine p) { return evaluate(twice_, p); }

private:
  enum class Op { Add, Subtract, Multiply, Divide };
  using Quotient = std::pair<Sum, Sum>;

  Sum sumOf(const mpz_class &element) const;
  void addTerm(Sum &sum, const Monomial &monomial, const mpz_class &coefficient) const;
  Sum times(const Sum &a, const Sum &b) const;
  Function of(Sum numerator, std::optional<Sum> denominator = std::nullopt);
  Function apply(Op op, Function a, Function b);
  Function evaluate(const algebra::Fraction &fraction, Affine p, Affine q = {0, 0});
  Affine evaluate(const curves::SymbolicPoint &point, Affine p, Affine q = {0, 0}) {
    return {evaluate(point.x, p, q), evaluate(point.y, p, q)};
  }

  const curves::CurveGroup &curve_;
  const curves::Field &field_;
  /// For each point in use, its equation, made monic.
  std::vector<Sum> rules_;
  std::map<Quotient, Function> numbers_;
  std::deque<const Quotient *> functions_;
  std::map<std::tuple<Op, Function, Function>, Function> results_;
  std::map<std::pair<Function, std::set<unsigned>>, Function> cores_;
  algebra::Graph graph_{6};
  algebra::Fraction equation_, orderTwoTest_;
  std::array<algebra::Fraction, 2> denominators_;
  curves::SymbolicPoint negation_, sum_, twice_;
};

} // namespace atomc::audit::exact
