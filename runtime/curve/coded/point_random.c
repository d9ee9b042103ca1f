#include "seed.h"

/* As in the folder above, but with codes for the bits. */
void ATOMC_FN(point_random)(atomc_limb *r, const uint8_t *bytes, const atomc_context *ctx) {
  atomc_limb base[2 * ATOMC_LIMBS];
  atomc_limb sum[ATOMC_LIMBS];
  uint32_t stream[4];
  uint8_t packed[2];
  uint8_t codes[2];
  ATOMC_FN(generator)(base, ctx);
  atomc_seed_stream(stream, base);
  ATOMC_FN(stream_absorb)(stream, bytes, ATOMC_BYTES);
  ATOMC_FN(generator)(base + ATOMC_LIMBS, ctx);
  ATOMC_FN(refresh)(base, stream, &ctx->modulus);
  ATOMC_FN(neutral)(r, ctx);
  ATOMC_FN(refresh)(r, stream, &ctx->modulus);
  for (size_t i = 0; i < ATOMC_BYTES; i++) {
    ATOMC_FN(encode)(packed, bytes + i, 1);
    for (size_t bit = 8; bit-- != 0;) {
      ATOMC_FN(sqr)(r, r, &ctx->modulus);
      ATOMC_FN(mul_base)(sum, r, base, &ctx->modulus);
      ATOMC_FN(read_code)(codes + 1, packed, bit);
      ATOMC_FN(flag_not)(codes);
      ATOMC_FN(choose)(r, sum, codes, stream, &ctx->modulus);
    }
  }
  for (size_t i = 0; i < 2; i++) {
    atomc_clear_code(packed + i);
    atomc_clear_code(codes + i);
  }
  atomc_clear_code(ATOMC_FLAG(sum));
}
