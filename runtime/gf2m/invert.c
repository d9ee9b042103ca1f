#include "gf2m.h"

/* Itoh and Tsujii: 1 / a is the square of a^(2^(m - 1) - 1). The power a^(2^ones - 1) follows the
   bits of m - 1 from the top: `ones` doubles, and grows by one at a set bit. */
atomc_limb ATOMC_FN(invert)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  const atomc_modulus *m = &ctx->modulus;
  atomc_limb power[ATOMC_LIMBS];
  atomc_limb shifted[ATOMC_LIMBS];
  unsigned ones = 0;
  ATOMC_FN(from_limb)(power, 0, ctx);
  const atomc_limb unit = (atomc_limb)~ATOMC_FN(equal)(a, power, ctx);
  ATOMC_FN(copy)(power, a);
  for (unsigned bit = 0x8000; bit != 0; bit >>= 1) {
    if (ones != 0) {
      ATOMC_FN(sqr)(shifted, power, m);
      for (unsigned i = 1; i < ones; i++)
        ATOMC_FN(sqr)(shifted, shifted, m);
      ATOMC_FN(mul)(power, power, shifted, m);
      ones *= 2;
    }
    if ((bit & (ATOMC_DEGREE - 1u)) != 0 && ones++ != 0) {
      ATOMC_FN(sqr)(power, power, m);
      ATOMC_FN(mul)(power, power, a, m);
    }
  }
  ATOMC_FN(sqr)(r, power, m);
  return unit;
}
