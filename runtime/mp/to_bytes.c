#include "limb.h"

void ATOMC_FN(to_bytes)(uint8_t *bytes, const atomc_limb *a, atomc_limb error,
                        const atomc_context *ctx) {
  atomc_limb value[ATOMC_LIMBS];
  /* A product with 1 leaves Montgomery form. The result is masked, rather than the 1 made 0,
     because a wiped context gives no meaningful product. */
  ATOMC_FN(load)(value, NULL, 0);
  value[0] = 1;
  ATOMC_FN(mul)(value, value, a, &ctx->modulus);
  const atomc_limb keep = atomc_opaque((atomc_limb)~error);
  atomc_limb limb = 0;
  for (size_t i = 0; i < ATOMC_BYTES; i++) {
    if (i % ATOMC_LIMB_BYTES == 0)
      limb = value[i / ATOMC_LIMB_BYTES] & keep;
    bytes[ATOMC_BYTES - 1 - i] = (uint8_t)limb;
    limb = (atomc_limb)(limb >> 8);
  }
}
