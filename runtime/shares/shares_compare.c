#include "shares.h"

/* No logarithm that is not lost has wrapped, so the difference of the shares is exact. */
void ATOMC_FN(shares_compare)(uint8_t *differs, const atomc_limb *a, const uint8_t *bytes,
                              size_t length) {
  atomc_limb expected[ATOMC_SHARE];
  expected[0] = atomc_opaque(0);
  ATOMC_FN(scalar_load_words)(expected + 1, ATOMC_SHARE_BYTES - ATOMC_LIMB_BYTES, bytes, length,
                              0xff);
  atomc_limb difference = 0, carry = 0;
  for (size_t i = 0; i < ATOMC_SHARE; i++)
    difference |= a[i] ^ atomc_add_carry(a[ATOMC_SHARE + i], expected[i], &carry);
  *differs = (uint8_t)(~atomc_limb_is_zero(difference) & 1);
}
