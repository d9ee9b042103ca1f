#include "curves/torsion.h"

#include "curves/decompress.h"

namespace atomc::curves {
namespace {

constexpr unsigned triedAbscissas = 48;
constexpr unsigned largestCountedOrder = 1 << 10;

} // namespace

Point findTorsionPoint(const Curve &curve) {
  Point best = curve.neutral();
  unsigned bestOrder = 1;
  for (mpz_class x; x < triedAbscissas && curve.field.contains(x) && bestOrder < curve.cofactor;
       ++x) {
    const std::optional<Point> point = pointAbove(curve, x);
    if (!point)
      continue;
    const Point small = curve.multiply(curve.order, *point);
    unsigned order = 1;
    for (Point sum = small; sum != curve.neutral() && order < largestCountedOrder; ++order)
      sum = curve.add(sum, small);
    if (order > bestOrder) {
      best = small;
      bestOrder = order;
    }
  }
  return best;
}

} // namespace atomc::curves
