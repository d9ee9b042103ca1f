#include "barrett.h"

/* Horner's rule in base R. */
void ATOMC_FN(from_integer)(atomc_limb *r, const uint8_t *bytes, size_t length,
                            const atomc_context *ctx) {
  const size_t digit_bytes = (size_t)ATOMC_LIMBS * ATOMC_LIMB_BYTES;
  atomc_limb t[2 * ATOMC_LIMBS];
  size_t taken = length;
  while (taken > digit_bytes)
    taken = ATOMC_LESS(taken, digit_bytes);
  ATOMC_FN(load)(r, bytes, taken);
  ATOMC_FN(trim)(r, 0, &ctx->modulus);
  for (; taken < length; taken += digit_bytes) {
    ATOMC_FN(load)(t, bytes + taken, digit_bytes);
    ATOMC_FN(copy)(t + ATOMC_LIMBS, r);
    ATOMC_FN(reduce)(r, t, &ctx->modulus);
  }
}
