#include "redundant.h"

void ATOMC_FN(negate)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  atomc_limb zero[ATOMC_LIMBS];
  ATOMC_FN(load)(zero, NULL, 0);
  ATOMC_FN(sub)(r, zero, a, &ctx->modulus);
}
