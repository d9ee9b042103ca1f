#include "redundant.h"

/* r = the form of a that is below n. */
void ATOMC_FN(export)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  atomc_limb one[ATOMC_LIMBS];
  ATOMC_BELOW(from_limb)(one, 1, ctx);
  ATOMC_BELOW(mul)(r, a, one, &ctx->modulus);
}
