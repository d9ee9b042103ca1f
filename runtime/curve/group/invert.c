#include "limb.h"

/* Every point is a unit. */
atomc_limb ATOMC_FN(invert)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  ATOMC_FN(opposite)(r, a, ctx);
  return ATOMC_ALL_ONES;
}
