#include "coded.h"

/* The affine form of b follows it. */
void ATOMC_FN(div_base)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                        const atomc_modulus *m) {
  atomc_limb sum[ATOMC_LIMBS];
  atomc_limb negated[ATOMC_LIMBS];
  ATOMC_FN(opposite)(negated, b, (const atomc_context *)m);
  const atomc_limb infinite = ATOMC_FN(finite_div_base)(sum, a, b + ATOMC_LIMBS, m);
  ATOMC_FN(guard_sum)(r, sum, infinite, a, negated, m);
  atomc_clear_code(ATOMC_FLAG(negated));
}
