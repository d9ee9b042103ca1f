#include "gcd.h"

atomc_limb ATOMC_FN(coprime_part)(uint8_t *part, const uint8_t *bytes, const atomc_context *ctx) {
  const atomc_limb *n = ctx->modulus.n;
  atomc_limb common[ATOMC_LIMBS];
  atomc_limb rest[ATOMC_LIMBS];
  atomc_limb scratch[ATOMC_LIMBS];
  ATOMC_FN(copy)(common, n);
  ATOMC_FN(load)(rest, bytes, ATOMC_BYTES);
  const atomc_limb unit = ATOMC_FN(gcd)(common, rest, scratch, ATOMC_LIMBS, ATOMC_BYTES);

  /* Hensel's exact division: each limb of the quotient clears one more limb of -n. */
  const atomc_limb inverse = atomc_negated_inverse(common[0]);
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    rest[i] = atomc_opaque((atomc_limb)~n[i]);
  rest[0] |= 1;
  atomc_limb digit = 0;
  for (size_t rank = 0; rank < ATOMC_BYTES; rank++) {
    if (rank % ATOMC_LIMB_BYTES == 0) {
      const size_t low = rank / ATOMC_LIMB_BYTES;
      atomc_limb carry = 0;
      digit = atomc_low_product(rest[low], inverse);
      for (size_t i = low; i < ATOMC_LIMBS; i++)
        rest[i] = atomc_multiply_add(digit, common[i - low], rest[i], &carry);
    }
    part[ATOMC_BYTES - 1 - rank] = (uint8_t)digit;
    digit = atomc_opaque(digit >> 4 >> 4);
  }
  return unit;
}
