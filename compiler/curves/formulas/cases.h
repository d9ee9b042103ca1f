#pragma once

#include "curves/formula_set.h"

#include <span>

namespace atomc::formulas {

/// The variables of a proof. Those below `Spare` are the Z of each input, then the arbitrary
/// inputs.
enum Variable : unsigned { Spare = 10, Y2 = Spare, X2, Y1, X1, ConstantB, ConstantA, Variables };

/// What is known of an input point.
enum class Place {
  Infinite,
  OrderTwo,
  Ordinary, ///< neither of those
  Finite,   ///< OrderTwo or Ordinary
};

/// What is known of two finite points. Unrelated ones differ in x.
enum class Kinship { Unrelated, Equal, Opposite };

/// Every pair of points of a Weierstrass or binary curve is in exactly one of these cases. A region
/// is one case, or several where a place is Finite. A formula of one point has Q at infinity.
struct Region {
  std::array<Place, 2> places{Place::Finite, Place::Infinite};
  /// Opposite points are Ordinary, since those of order 2 are Equal.
  Kinship kinship = Kinship::Unrelated;

  static constexpr unsigned caseCount = 12;
  /// The case with that bit in `cases()`.
  static Region ofCase(unsigned index);
  /// The case of two points. An Edwards curve has only the generic one.
  static Region of(const curves::CurveGroup &curve, std::span<const curves::Point> points);
  /// The case that holds nearly all inputs.
  static Region generic(unsigned freePoints);
  /// Regions that hold all inputs between them, the one with the generic case first.
  static std::vector<Region> covering(curves::CurveForm form, unsigned freePoints);

  /// One bit for each case in it.
  unsigned cases() const;
  /// Divided by whether that point, which is Finite, has order 2.
  std::array<Region, 2> split(unsigned point) const;
  /// As in "P is at infinity and Q has order 2".
  std::string describe(const curves::Formula &formula) const;
};

} // namespace atomc::formulas
