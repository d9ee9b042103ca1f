#include "limb.h"

/* A factor that is a unit changes no GCD with n. */
atomc_limb ATOMC_FN(coprime_part)(uint8_t *part, const uint8_t *bytes, const atomc_context *ctx) {
  atomc_limb a[ATOMC_LIMBS];
  atomc_limb v[ATOMC_LIMBS];
  ATOMC_FN(from_bytes)(a, bytes, ctx);
  ATOMC_FN(hidden_unit)(v, a, ctx);
  ATOMC_FN(mul)(a, a, v, &ctx->modulus);
  ATOMC_FN(to_bytes)(part, a, 0, ctx);
  return ATOMC_BELOW(coprime_part)(part, part, ctx);
}
