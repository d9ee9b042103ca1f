#include "limb.h"

atomc_limb ATOMC_FN(invert)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx) {
  atomc_limb value[ATOMC_BELOW_LIMBS];
  atomc_limb bytes[ATOMC_BELOW_LIMBS];
  ATOMC_FN(export)(value, a, ctx);
  const atomc_limb unit = ATOMC_BELOW(invert)(value, value, ctx);
  ATOMC_BELOW(to_bytes)((uint8_t *)bytes, value, 0, ctx);
  ATOMC_FN(from_bytes)(r, (const uint8_t *)bytes, ctx);
  return unit;
}
