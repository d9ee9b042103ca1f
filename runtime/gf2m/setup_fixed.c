#include "gf2m.h"

/* The polynomial is in the code, so the context holds next to nothing. */
void ATOMC_FN(setup_fixed)(atomc_context *ctx) {
  ATOMC_FN(zeroize)(ctx, sizeof *ctx);
  ctx->modulus.features = ATOMC_FEATURES;
  ctx->valid = ATOMC_ALL_ONES;
}
