#include "limb.h"

void ATOMC_FN(from_limb)(atomc_limb *r, atomc_limb value, const atomc_context *ctx) {
  uint8_t bytes[ATOMC_LIMB_BYTES];
  for (size_t i = sizeof bytes; i-- > 0; value = (atomc_limb)(value >> 8))
    bytes[i] = (uint8_t)value;
  ATOMC_FN(from_integer)(r, bytes, sizeof bytes, ctx);
}
