#include "limb.h"

/* r = the generator times ATOMC_BYTES secret bytes, by doubling and always adding. It is a multiple
   of the generator so that the curve's order cancels it, as blinding needs. */
void ATOMC_FN(point_random)(atomc_limb *r, const uint8_t *bytes, const atomc_context *ctx) {
  atomc_limb base[ATOMC_LIMBS];
  atomc_limb product[ATOMC_LIMBS];
  atomc_limb sum[ATOMC_LIMBS];
  ATOMC_FN(generator)(base, ctx);
  ATOMC_FN(neutral)(product, ctx);
  for (size_t i = 0; i < ATOMC_BYTES; i++) {
    uint8_t bits = bytes[i];
    for (uint8_t bit = 0; bit < 8; bit++, bits = (uint8_t)(bits << 1)) {
      ATOMC_FN(sqr)(product, product, &ctx->modulus);
      ATOMC_FN(mul_base)(sum, product, base, &ctx->modulus);
      ATOMC_FN(cmov)(product, sum, atomc_mask(bits >> 7));
    }
  }
  ATOMC_FN(copy)(r, product);
}
