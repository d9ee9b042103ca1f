#include "limb.h"

/* As decode_point. If the bytes are no point, the generator takes their place, so that the same
   code runs on a valid input. */
atomc_limb ATOMC_FN(read_point)(atomc_limb *x, atomc_limb *y, const uint8_t *bytes,
                                const atomc_context *ctx) {
  const atomc_limb valid = ATOMC_FN(decode_point)(x, y, bytes, ctx);
  ATOMC_BELOW(cmov)(x, ctx->modulus.extra, (atomc_limb)~valid);
  ATOMC_BELOW(cmov)(y, ctx->modulus.extra + ATOMC_BELOW_LIMBS, (atomc_limb)~valid);
  return valid;
}
