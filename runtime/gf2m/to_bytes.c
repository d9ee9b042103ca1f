#include "gf2m.h"

void ATOMC_FN(to_bytes)(uint8_t *bytes, const atomc_limb *a, atomc_limb error,
                        const atomc_context *ctx) {
  const atomc_limb keep = atomc_opaque((atomc_limb)~error);
  atomc_limb limb = 0;
  ATOMC_KEEP(ctx);
  for (size_t i = 0; i < ATOMC_BYTES; i++) {
    if (i % ATOMC_LIMB_BYTES == 0)
      limb = a[i / ATOMC_LIMB_BYTES] & keep;
    bytes[ATOMC_BYTES - 1 - i] = (uint8_t)limb;
    limb = (atomc_limb)(limb >> 8);
  }
}
