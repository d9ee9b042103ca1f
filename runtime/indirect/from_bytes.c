#include "limb.h"

void ATOMC_FN(from_bytes)(atomc_limb *r, const uint8_t *bytes, const atomc_context *ctx) {
  ATOMC_FN(from_integer)(r, bytes, ATOMC_BYTES, ctx);
}
