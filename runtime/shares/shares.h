/* Logarithms, as in scalar.h, that a power trace does not show. Each is held as two shares, a
   uniform number and that number plus the value, in the order minuend, subtrahend. The difference
   has the mark of a lost logarithm as its lowest limb, and the logarithm above it. */
#ifndef ATOMC_SHARES_H
#define ATOMC_SHARES_H

#include "carry.h"
#include "share_bytes.h"

#define ATOMC_SHARE (ATOMC_SHARE_BYTES / ATOMC_LIMB_BYTES)

/* 1 if the logarithm is lost, or so large that a sum could wrap, and else 0. The top limbs differ
   by that of the value or by one more, so they are all but always equal for a small value of either
   sign. */
ATOMC_INLINE atomc_limb atomc_shares_lost(const atomc_limb *a) {
  const atomc_limb eighth = (atomc_limb)1 << (ATOMC_LIMB_BITS - 3);
  const atomc_limb top = (atomc_limb)(a[ATOMC_SHARE - 1] - a[2 * ATOMC_SHARE - 1] + eighth);
  return (atomc_limb)(a[0] - a[ATOMC_SHARE]) |
         atomc_top_bit((atomc_limb)(top | atomc_opaque((atomc_limb)(top << 1))));
}

#endif
