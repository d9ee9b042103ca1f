#include "coded.h"

/* The affine form of b follows it. */
void ATOMC_FN(mul_base)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                        const atomc_modulus *m) {
  atomc_limb sum[ATOMC_LIMBS];
  ATOMC_FN(guard_sum)(r, sum, ATOMC_FN(finite_mul_base)(sum, a, b + ATOMC_LIMBS, m), a, b, m);
}
