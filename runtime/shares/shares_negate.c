#include "shares.h"

/* The complement of each share negates their difference, and the carry restores the mark. */
atomc_limb ATOMC_FN(shares_negate)(atomc_limb *r, const atomc_limb *a) {
  atomc_limb carry = (atomc_limb)(a[0] - a[ATOMC_SHARE] + atomc_shares_lost(a));
  for (size_t i = 0; i < 2 * ATOMC_SHARE; i++) {
    if (i == ATOMC_SHARE)
      carry = 0;
    r[i] = atomc_multiply_add((atomc_limb)~a[i], 1, 0, &carry);
  }
  return ATOMC_ALL_ONES;
}
