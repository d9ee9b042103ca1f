#include "mixed_radix.h"

void ATOMC_FN(negate)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  ATOMC_KEEP(ctx);
  ATOMC_FN(copy)(r, a);
}
