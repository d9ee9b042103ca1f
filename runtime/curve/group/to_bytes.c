#include "limb.h"

/* As write_point. Returns a mask: whether the point is at infinity, and so is written as zeros. */
atomc_limb ATOMC_FN(to_bytes)(uint8_t *bytes, const atomc_limb *a, atomc_limb error,
                              const atomc_context *ctx) {
  atomc_limb affine[2 * ATOMC_BELOW_LIMBS];
  const atomc_limb infinite = ATOMC_FN(to_affine)(affine, a, ctx);
  ATOMC_FN(write_point)(bytes, affine, affine + ATOMC_BELOW_LIMBS, error | infinite, ctx);
  return infinite;
}
