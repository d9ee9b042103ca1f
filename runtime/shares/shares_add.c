#include "shares.h"

/* The carries into the two sums put the new mark in the place of the sum of the old ones. */
void ATOMC_FN(shares_add)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b) {
  atomc_limb carry = atomc_shares_lost(a) | atomc_shares_lost(b);
  const atomc_limb marks = (atomc_limb)(a[0] - a[ATOMC_SHARE] + b[0] - b[ATOMC_SHARE]);
  for (size_t i = 0; i < 2 * ATOMC_SHARE; i++) {
    if (i == ATOMC_SHARE)
      carry = marks;
    r[i] = atomc_multiply_add(a[i], 1, b[i], &carry);
  }
}
