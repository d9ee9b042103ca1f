#include "coded.h"

/* r = the neutral element in bare coordinates if the code is true, and else a. Their zero shows,
   so this is for a condition that the status tells anyway. */
void ATOMC_FN(unflag)(atomc_limb *r, const atomc_limb *a, const uint8_t *code, uint32_t *stream,
                      const atomc_context *ctx) {
  uint8_t codes[3];
  ATOMC_FN(seal)(r, NULL, ATOMC_FN(finite_bare_neutral)(r, ctx));
  /* A product with a public coordinate would not hide the code. */
  ATOMC_FN(refresh)(r, stream, &ctx->modulus);
  ATOMC_FN(copy_codes)(codes + 2, code, 1);
  ATOMC_FN(flag_not)(codes + 1);
  ATOMC_FN(flag_not)(codes);
  ATOMC_FN(choose)(r, a, codes, stream, &ctx->modulus);
  for (size_t i = 0; i < 3; i++)
    atomc_clear_code(codes + i);
  atomc_clear_code(ATOMC_FLAG(r));
}
