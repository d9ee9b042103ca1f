#pragma once

#include "algebra/expression.h"
#include "smt/script.h"

namespace atomc::formulas {

using algebra::Expression;
using algebra::Polynomial;

/// An expression that is zero at the points in question, such as a curve's equation. It serves to
/// lower the degree in `variable`. The coefficient of the highest power of that variable must not
/// be zero at those points; it is usually 1.
struct Relation {
  Expression value;
  unsigned variable = 0;
};

/// Shows that expressions are zero wherever some relations hold, in every field of characteristic
/// 2, or else in every field. It finds cofactors by division, and leaves Z3 a plain identity over
/// the integers: multiplier * value = the sum of cofactor * relation, plus 2 * cofactor.
///
/// Where the relations hold, the right side is zero. The multiplier is not, and a field has no zero
/// divisors, so the value is zero. The cofactors may be anything: a wrong one spoils the identity.
class Relations {
public:
  /// No relation may hold the variable of one before it.
  Relations(algebra::Graph &graph, std::vector<Relation> relations, bool characteristicTwo)
      : graph_(&graph), relations_(std::move(relations)), characteristicTwo_(characteristicTwo) {}

  algebra::Graph &graph() const { return *graph_; }
  bool characteristicTwo() const { return characteristicTwo_; }

  struct Remainder {
    /// multiplier * polynomial, less multiples of the relations.
    Polynomial value;
    /// A product of the relations' leading coefficients, so it is not zero.
    Expression multiplier;
  };
  Remainder reduce(const Polynomial &polynomial) const;
  /// Only a guess, until it is claimed and Z3 has proved the script.
  bool looksZero(const Expression &value) const { return reduce(value.expanded()).value.isZero(); }

  /// Adds the claim that the value is zero, and is false if it finds no cofactors.
  [[nodiscard]] bool claimZero(const Expression &value);
  /// All claims so far.
  smt::Script script(const std::string &title) const;

private:
  /// `cofactors` receives one for each relation, unless it is null.
  Remainder divide(const Polynomial &polynomial, std::vector<Polynomial> *cofactors) const;

  algebra::Graph *graph_;
  std::vector<Relation> relations_;
  bool characteristicTwo_;
  /// Each is claimed to be the zero polynomial.
  std::vector<Expression> identities_;
};

} // namespace atomc::formulas
