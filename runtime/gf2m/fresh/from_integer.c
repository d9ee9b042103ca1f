#include "mixed_radix.h"

void ATOMC_FN(from_integer)(atomc_limb *r, const uint8_t *bytes, size_t length,
                            const atomc_context *ctx) {
  ATOMC_BELOW(from_integer)(r, bytes, length, ctx);
  atomc_enter(r);
}
