#pragma once

#include "curves/formulas/cases.h"
#include "curves/formulas/locus.h"

namespace atomc::formulas {

struct SymbolicPoint {
  Fraction x;
  Fraction y;
  bool infinite = false;
};

/// Every curve that a representation is meant for, with its constants as variables.
class CurveFamily {
public:
  /// On a binary curve, the variables of a and b stand for those square roots of them, `rootDepth`
  /// deep and at least 1. Every element has one, so that loses no curve.
  CurveFamily(const curves::Representation &representation, unsigned rootDepth);

  curves::CurveForm form() const { return representation_.form; }
  /// a or b, or a repeated square root of it.
  Expression constant(Variable which, unsigned roots = 0) const;
  /// Zero exactly on the curve.
  Expression equation(const Expression &x, const Expression &y) const;
  /// Zero exactly if the curve is singular.
  Expression discriminant() const;
  /// A polynomial with the same zeros, in which the variables of a and b stand for themselves.
  Polynomial withoutRoots(const Polynomial &polynomial) const;
  /// The identities behind Bernstein and Lange's theorem that an Edwards law has no exceptions.
  smt::Script completenessCertificate() const;

  const curves::Representation &representation() const { return representation_; }

private:
  const curves::Representation &representation_;
  unsigned rootDepth_;
};

/// The affine addition law, on the points P and Q of a region. This is what formulas are proved
/// against. It throws GaveUp if it cannot tell which of its branches applies.
class Law {
public:
  Law(const CurveFamily &family, const Region &region, unsigned freePoints);

  Locus &locus() { return locus_; }
  SymbolicPoint pointAt(const curves::Combination &combination);
  /// Of a finite point on a Weierstrass or binary curve: zero exactly if it has order 2.
  Fraction orderTwoTest(const SymbolicPoint &point) const;

private:
  void assumeWhatTheRegionSays(const Region &region, unsigned freePoints);
  void assumeEdwardsDenominators(const SymbolicPoint &p, const SymbolicPoint &q);
  Fraction quotient(const Fraction &numerator, const Fraction &denominator);
  SymbolicPoint add(const SymbolicPoint &p, const SymbolicPoint &q);
  SymbolicPoint edwardsAdd(const SymbolicPoint &p, const SymbolicPoint &q);

  const CurveFamily *family_;
  std::array<SymbolicPoint, 2> points_;
  Locus locus_;
};

} // namespace atomc::formulas
