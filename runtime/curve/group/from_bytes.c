#include "limb.h"

/* As read_point. The result has the Z that mul_base and div_base expect of a second operand. */
atomc_limb ATOMC_FN(from_bytes)(atomc_limb *r, const uint8_t *bytes, const atomc_context *ctx) {
  atomc_limb affine[2 * ATOMC_BELOW_LIMBS];
  const atomc_limb valid = ATOMC_FN(read_point)(affine, affine + ATOMC_BELOW_LIMBS, bytes, ctx);
  ATOMC_FN(from_affine)(r, affine, ctx);
  return valid;
}
