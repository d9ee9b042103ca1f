#pragma once

#include "verify/points/guess.h"
#include "verify/prover.h"

namespace atomc::verify::points {

/// Proves what a family's generic member computes, by polynomial identities modulo the curve's
/// equation at each point.
class CoordinateProver {
public:
  CoordinateProver(Guesser &guesser, Prover &prover, const std::set<Expression> &units)
      : guesser_(guesser), prover_(prover), units_(units) {}

  /// `claim` says what that means, as the obligation's title.
  bool provesZero(const GenericMember &member, const Fraction &value, const std::string &claim);
  /// Whether the coordinates are those of the point, scaled by something that may be zero.
  bool provesHolds(GenericMember &member, const Coordinates &coordinates, const Multiple &point);

  /// Points, one of which is at infinity in each member where the expression is zero, as long as no
  /// view has only zeros. `target` is the point that the expression is a coordinate of.
  std::optional<std::set<Multiple>> zerosOf(GenericMember &member, Expression expression,
                                            const Multiple &target);

private:
  std::optional<std::set<Multiple>> factor(GenericMember &member, const Fraction &value,
                                           const std::set<Multiple> &points);

  Guesser &guesser_;
  Prover &prover_;
  const std::set<Expression> &units_;
  /// By the curve's parameter, which fixes what its equation is.
  std::map<std::pair<Expression, Expression>, bool> zero_;
  std::map<std::pair<Family, Fraction>, std::optional<std::set<Multiple>>> zeros_;
};

} // namespace atomc::verify::points
