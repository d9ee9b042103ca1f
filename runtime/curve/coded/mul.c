#include "coded.h"

void ATOMC_FN(mul)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                   const atomc_modulus *m) {
  atomc_limb sum[ATOMC_LIMBS];
  ATOMC_FN(guard_sum)(r, sum, ATOMC_FN(finite_mul)(sum, a, b, m), a, b, m);
}
