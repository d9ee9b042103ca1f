#include "limb.h"

/* Reads X and then Y, as two elements of the field. Returns a mask: whether they are a point of the
   curve. */
atomc_limb ATOMC_FN(decode_point)(atomc_limb *x, atomc_limb *y, const uint8_t *bytes,
                                  const atomc_context *ctx) {
  atomc_limb valid = ATOMC_FN(read_coordinate)(x, bytes, ctx);
  valid &= ATOMC_FN(read_coordinate)(y, bytes + ATOMC_BYTES, ctx);
  return valid & ATOMC_FN(is_on_curve)(x, y, ctx);
}
