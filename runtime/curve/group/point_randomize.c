#include "limb.h"

/* Coron's randomized projective coordinates: the same point, scaled by ATOMC_BYTES secret bytes. */
void ATOMC_FN(point_randomize)(atomc_limb *r, const uint8_t *bytes, const atomc_context *ctx) {
  atomc_limb factor[ATOMC_BELOW_LIMBS];
  ATOMC_BELOW(from_bytes)(factor, bytes, ctx);
  ATOMC_FN(rescale)(r, r, factor, ctx);
}
