#include "polynomial.h"

/* Horner's rule, on digits that are small enough to add to the constant coefficient. */
void ATOMC_FN(from_integer)(atomc_limb *r, const uint8_t *bytes, size_t length,
                            const atomc_context *ctx) {
  atomc_limb digit[ATOMC_LIMBS];
  size_t end = length;
  while (end > AMNS_INPUT_BYTES)
    end = ATOMC_LESS(end, AMNS_INPUT_BYTES);
  ATOMC_FN(load)(r, bytes, end);
  for (; end < length; end += AMNS_INPUT_BYTES) {
    ATOMC_FN(scale)(r, r, AMNS_INPUT_RADIX, &ctx->modulus);
    ATOMC_FN(load)(digit, bytes + end, AMNS_INPUT_BYTES);
    ATOMC_FN(add_lazy)(r, r, digit, &ctx->modulus);
  }
  ATOMC_FN(scale)(r, r, AMNS_FORM, &ctx->modulus);
}
