#include "mixed_radix.h"

void ATOMC_FN(from_bytes)(atomc_limb *r, const uint8_t *bytes, const atomc_context *ctx) {
  ATOMC_BELOW(from_bytes)(r, bytes, ctx);
  atomc_enter(r);
}
