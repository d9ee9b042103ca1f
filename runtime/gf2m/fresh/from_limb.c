#include "mixed_radix.h"

void ATOMC_FN(from_limb)(atomc_limb *r, atomc_limb value, const atomc_context *ctx) {
  ATOMC_BELOW(from_limb)(r, value, ctx);
  atomc_enter(r);
}
