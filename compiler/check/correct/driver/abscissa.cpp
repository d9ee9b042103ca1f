#include "check/correct/driver/abscissa.h"

#include "support/number.h"

namespace atomc::audit::exact {

/// In GF(p), y exists if f, which is y^2 times a square, is a square. By Euler's criterion its
/// power (p - 1) / 2 is then 0 or 1, and else -1, so that power is its own square just then.
///
/// In GF(2^m), x = 0 has a point. For any other x, z = y / x has z^2 + z = x + a + b / x^2, which
/// can be solved just if the right side has the trace 0.
Node isAbscissa(Meanings &meanings, const curves::CurveGroup &curve, Node x) {
  const auto plus = [&](Node left, Node right) { return meanings.apply("plus", left, right); };
  const auto times = [&](Node left, Node right) { return meanings.apply("times", left, right); };
  const auto square = [&](Node value) { return times(value, value); };
  const Node a = meanings.literal("decoded", curve.a), b = meanings.literal("decoded", curve.b);
  if (curve.field.isBinary()) {
    const Node right = plus(plus(times(square(meanings.apply("reciprocal", x)), b), x), a);
    Node trace = right;
    for (unsigned conjugate = 1; conjugate < curve.field.bits(); ++conjugate)
      trace = plus(square(trace), right);
    return meanings.test("same", times(trace, x), meanings.integer(0));
  }
  const Node f = curve.form == curves::CurveForm::Montgomery
                     ? times(plus(times(plus(x, a), square(x)), x), b)
                     : plus(times(plus(square(x), a), x), b);
  const mpz_class exponent = curve.field.size() / 2;
  Node power = f;
  for (unsigned bit = bitLength(exponent) - 1; bit-- > 0;) {
    power = square(power);
    if (mpz_tstbit(exponent.get_mpz_t(), bit))
      power = times(power, f);
  }
  return meanings.test("same", square(power), power);
}

/// Twice (X : Z) is ((X^2 - Z^2)^2 : 4 X Z (X^2 + a X Z + Z^2)), for every point. Both are zero
/// only if a^2 = 4, on a singular curve.
Node hasSmallOrder(Meanings &meanings, const curves::CurveGroup &curve, Node x,
                   unsigned doublings) {
  const auto plus = [&](Node left, Node right) { return meanings.apply("plus", left, right); };
  const auto times = [&](Node left, Node right) { return meanings.apply("times", left, right); };
  const Node a = meanings.literal("decoded", curve.a);
  Node z = meanings.integer(1);
  for (unsigned done = 0; done < doublings; ++done) {
    const Node product = times(x, z), xx = times(x, x), zz = times(z, z);
    const Node difference = meanings.apply("minus", xx, zz);
    const Node quarter = times(product, plus(plus(times(product, a), xx), zz));
    x = times(difference, difference);
    z = plus(plus(quarter, quarter), plus(quarter, quarter));
  }
  return meanings.test("same", z, meanings.integer(0));
}

} // namespace atomc::audit::exact
