#include "limb.h"

/* Reads X and then Y, as two elements of the field. Returns a mask: whether they are a point of the
   curve. If not, the generator takes their place, so that the same code runs on a valid input. */
atomc_limb ATOMC_FN(read_point)(atomc_limb *x, atomc_limb *y, const uint8_t *bytes,
                                const atomc_context *ctx) {
  atomc_limb valid = ATOMC_FN(read_coordinate)(x, bytes, ctx);
  valid &= ATOMC_FN(read_coordinate)(y, bytes + ATOMC_BYTES, ctx);
  valid &= ATOMC_FN(is_on_curve)(x, y, ctx);
  ATOMC_BELOW(cmov)(x, ctx->modulus.extra, (atomc_limb)~valid);
  ATOMC_BELOW(cmov)(y, ctx->modulus.extra + ATOMC_BELOW_LIMBS, (atomc_limb)~valid);
  return valid;
}
