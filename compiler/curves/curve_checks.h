#pragma once

#include "curves/curve.h"
#include "support/source_file.h"

/// What makes a curve's parameters valid. Each function throws an Error at the place given, and
/// relies on those before it.
namespace atomc::curves {

constexpr unsigned maxFieldBits = 1024;

Field checkedPrimeField(const mpz_class &p, SourceRange where);
Field checkedBinaryField(const mpz_class &polynomial, SourceRange where);
void checkEquation(const CurveGroup &curve, SourceRange a, SourceRange b);
void checkGenerator(const Curve &curve, SourceRange where);
void checkOrder(const Curve &curve, SourceRange where);
/// The cofactor, which the order determines.
mpz_class findCofactor(const Curve &curve, SourceRange order);

/// All of these, for parameters that have no place in a text. Sets a cofactor that is 0.
void checkCurve(Curve &curve);

} // namespace atomc::curves
