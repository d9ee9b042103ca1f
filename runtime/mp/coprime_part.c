#include "gcd.h"

atomc_limb ATOMC_FN(coprime_part)(uint8_t *part, const uint8_t *bytes, const atomc_context *ctx) {
  const atomc_limb *n = ctx->modulus.n;
  atomc_limb common[ATOMC_LIMBS];
  atomc_limb rest[ATOMC_LIMBS];
  atomc_limb quotient[ATOMC_LIMBS];
  ATOMC_FN(copy)(common, n);
  ATOMC_FN(load)(rest, bytes, ATOMC_BYTES);
  const atomc_limb unit = ATOMC_FN(gcd)(common, rest, quotient, ATOMC_LIMBS, ATOMC_BYTES);

  /* Hensel's exact division: each limb of the quotient clears one more limb of -n. */
  const atomc_limb inverse = atomc_negated_inverse(common);
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    rest[i] = atomc_opaque((atomc_limb)~n[i]);
  rest[0] |= 1;
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    ATOMC_FN(hensel_step)(quotient, rest, common, inverse);
  atomc_limb limb = 0;
  for (size_t i = 0; i < ATOMC_BYTES; i++) {
    if (i % ATOMC_LIMB_BYTES == 0)
      limb = quotient[i / ATOMC_LIMB_BYTES];
    part[ATOMC_BYTES - 1 - i] = (uint8_t)limb;
    limb = atomc_opaque(limb >> 4 >> 4);
  }
  return unit;
}
