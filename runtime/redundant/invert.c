#include "redundant.h"

atomc_limb ATOMC_FN(invert)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  ATOMC_FN(export)(r, a, ctx);
  return ATOMC_BELOW(invert)(r, r, ctx);
}
