#include "limb.h"

void ATOMC_FN(from_bytes)(atomc_limb *r, const uint8_t *bytes, const atomc_context *ctx) {
  ATOMC_FN(load)(r, bytes, ATOMC_BYTES);
  ATOMC_FN(mul)(r, r, ctx->r_squared, &ctx->modulus);
}
