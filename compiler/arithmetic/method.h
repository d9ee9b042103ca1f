#pragma once

#include <array>
#include <string_view>

namespace atomc::arithmetic {

/// How the machine code of a function is proved. Each way is sound, so no verdict rests on the
/// choice.
enum class Method {
  /// By algebra on the integers in its limbs, or on their bits.
  Numbers,
  Bits,
  /// As Numbers, with many steps of a GCD taken as one call.
  Series,
  /// The rest see only the elements that its callees give. These follow products of them: to find a
  /// unit, a power in a field, and a sum of whole points.
  Units,
  Powers,
  Group,
  /// By algebra on a curve's coordinates. The second reads one of them, for callers of the first.
  Points,
  Coordinate,
};

inline constexpr std::array<std::string_view, 8> methodNames{
    "numbers", "bits", "series", "units", "powers", "group", "points", "coordinate"};

inline bool seesOnlyElements(Method method) {
  return method >= Method::Units;
}

/// Whether a caller that is proved on limbs must take the function's contract, since it could not
/// follow its calls.
inline bool restsOn(Method caller, Method callee) {
  return caller <= Method::Bits && callee >= Method::Series && callee <= Method::Powers;
}

} // namespace atomc::arithmetic
