#include "mixed_radix.h"

atomc_limb ATOMC_FN(invert)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  ATOMC_FN(join)(r, a, ATOMC_REMAINDER(a));
  const atomc_limb unit = ATOMC_BELOW(invert)(r, r, ctx);
  atomc_enter(r);
  return unit;
}
