#pragma once

#include "curves/curve.h"

#include <optional>

/// Points from one coordinate. Each function gives nothing if the curve has no such point.
namespace atomc::curves {

/// One of those with this x, which is in the field.
std::optional<Point> pointAbove(const Curve &curve, const mpz_class &x);

/// As in SEC 1, section 2.3.4: `bit` is the lowest of y, or on a binary curve of y / x.
std::optional<Point> decompressX(const Curve &curve, const mpz_class &x, bool bit);

/// On an Edwards curve, as in RFC 8032, section 5.1.3: `odd` is the lowest bit of x.
std::optional<Point> decompressY(const Curve &curve, const mpz_class &y, bool odd);

} // namespace atomc::curves
