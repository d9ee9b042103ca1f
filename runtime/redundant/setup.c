#include "redundant.h"

void ATOMC_FN(setup)(atomc_context *ctx, const uint8_t *modulus) {
  ATOMC_BELOW(setup)(ctx, modulus);
  ATOMC_FN(prepare)(&ctx->modulus);
}
