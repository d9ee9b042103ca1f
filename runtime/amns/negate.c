#include "polynomial.h"

void ATOMC_FN(negate)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  atomc_limb zero[ATOMC_LIMBS];
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    zero[i] = atomc_opaque(0);
  ATOMC_FN(sub_lazy)(r, zero, a, &ctx->modulus);
}
