#include "limb.h"

/* Horner's rule in base R. */
void ATOMC_FN(from_integer)(atomc_limb *r, const uint8_t *bytes, size_t length,
                            const atomc_context *ctx) {
  const size_t digit_bytes = (size_t)ATOMC_LIMBS * ATOMC_LIMB_BYTES;
  atomc_limb digit[ATOMC_LIMBS];
  size_t taken = length;
  while (taken > digit_bytes)
    taken = ATOMC_LESS(taken, digit_bytes);
  ATOMC_FN(load)(r, bytes, taken);
  ATOMC_FN(mul)(r, r, ctx->r_squared, &ctx->modulus);
  for (; taken < length; taken += digit_bytes) {
    ATOMC_FN(load)(digit, bytes + taken, digit_bytes);
    ATOMC_FN(mul)(digit, digit, ctx->r_squared, &ctx->modulus);
    ATOMC_FN(mul)(r, r, ctx->r_squared, &ctx->modulus);
    ATOMC_FN(add)(r, r, digit, &ctx->modulus);
  }
}
