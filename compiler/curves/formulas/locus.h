#pragma once

#include "algebra/fraction.h"
#include "curves/formulas/relations.h"

#include <set>

namespace atomc::formulas {

using algebra::Fraction;

/// A set of points, given by what is zero there and what is not, in characteristic 2 or above 3.
/// Every positive answer adds the identities that justify it to `script()`, and holds only once Z3
/// has proved those.
///
/// All rests on one property of a field: a product is zero exactly if a factor is. So the factors
/// of what is assumed not to be zero are not zero, and neither is a product of those, 2 and 3.
class Locus {
public:
  explicit Locus(Relations relations) : relations_(std::move(relations)) {}

  /// Takes a value to be nonzero, and with it its factors.
  void assumeNonZero(const Expression &value);
  /// Whether something taken to be nonzero is zero, so that there are no points.
  bool isEmpty() const { return empty_; }

  bool isZero(const Expression &value) { return relations_.claimZero(value); }
  /// False if the value seems to be zero everywhere. Otherwise it is not zero, except where one of
  /// `doubts()` is.
  bool requireNonZero(const Expression &value);
  /// Nothing if requireNonZero() is false.
  std::optional<Fraction> invert(const Fraction &value);
  /// Whether the value is zero wherever the polynomial is.
  bool vanishesWith(const Expression &value, const Polynomial &polynomial);

  /// Factors that were required to be nonzero, and that nothing known accounts for.
  const std::vector<Polynomial> &doubts() const { return doubts_; }
  smt::Script script(const std::string &title) const { return relations_.script(title); }

private:
  /// Up to multiples of the relations, multiplier * value is the product of all these.
  struct Factoring {
    Expression multiplier;
    std::vector<std::size_t> facts;
    /// What is left, as factors that may repeat.
    std::vector<Polynomial> others;
    /// Its prime factors are 2 and 3 at most, or in characteristic 2 it is 1.
    mpz_class unit = 1;
  };

  /// A polynomial that is not zero, since it is a factor in `grounds`.
  struct Fact {
    Polynomial value;
    /// An index into assumptions_.
    std::size_t grounds = 0;
  };

  struct Assumption {
    Expression value;
    Factoring factoring;
    bool claimed = false;
  };

  /// Reducing can hide a factor as well as show one.
  enum class Look { AsWritten, Reduced, Both };

  /// Nothing for a value that seems to be zero.
  std::optional<Factoring> factor(const Expression &value, Look look) const;
  void removeFactors(Polynomial &rest, Factoring &factoring) const;
  void claim(const Expression &value, const Factoring &factoring);
  void claimFact(std::size_t fact);
  bool dividesFact(const Polynomial &polynomial);

  Relations relations_;
  std::vector<Assumption> assumptions_;
  std::vector<Fact> facts_;
  std::vector<Polynomial> doubts_;
  std::set<Expression> required_;
  bool empty_ = false;
};

} // namespace atomc::formulas
