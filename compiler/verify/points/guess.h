#pragma once

#include "verify/points/family.h"
#include "verify/points/small_curve.h"

#include <random>

namespace atomc::verify::points {

/// Guesses from sample curves what an identity then has to prove.
class Guesser {
public:
  Guesser(Graph &graph, const ir::PointBase &form);

  /// The sum of free generators that the coordinates stand for. The base must be one of those.
  /// Without a Y its sign is open, and its last coefficient is made positive.
  std::optional<Multiple> point(const GenericMember &member, const Coordinates &coordinates);

  /// A sign and powers of 2 and 3, times powers of the factors.
  struct Product {
    Fraction constant;
    std::vector<long> exponents;
  };
  /// The value as such a product, which prefers the earlier factors.
  std::optional<Product> product(const GenericMember &member, const Fraction &value,
                                 const std::vector<Fraction> &factors);

  bool looksZero(const GenericMember &member, const Fraction &value);

private:
  class Evaluator;
  using Assignment = std::map<Expression, Small>;

  Small anyUnit() { return 1 + random_() % (field_.size() - 1); }
  SmallCurve anyCurve(const GenericMember *member, Assignment &assignment);
  SmallPoint anyPoint(const SmallCurve &curve);
  Assignment anyMember(const GenericMember &member);
  std::optional<long> logarithmAt(const GenericMember &member, const ir::CoordinateSystem &system,
                                  Evaluator &coordinates,
                                  const std::map<unsigned, long> &logarithms);
  std::optional<Multiple> fit(const GenericMember &member, const ir::CoordinateSystem &system,
                              Evaluator &coordinates);
  std::optional<Fraction> smallUnit(Small value);

  Graph &graph_;
  const ir::PointBase &form_;
  SmallField field_;
  std::mt19937 random_;
  SmallCurve curve_;
  /// Of one point of `curve_`, and which of them have each x.
  std::vector<SmallPoint> multiples_;
  std::map<Small, long> logarithmOfX_;
  std::map<std::tuple<const ir::CoordinateSystem *, std::vector<unsigned>, std::vector<Fraction>>,
           std::optional<Multiple>>
      points_;
};

} // namespace atomc::verify::points
