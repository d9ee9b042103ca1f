#ifndef ATOMC_REDUCE_H
#define ATOMC_REDUCE_H

#include "cover.h"

/* Makes each span the field's sum of its coordinate and the pad: modulo 2^B, adding
   cover + 1 - high times n puts n back unless it was reached. */
ATOMC_INLINE void atomc_reduce_spans(atomc_limb *total, size_t spans, const atomc_limb *pad,
                                     const atomc_modulus *m) {
  const uint8_t zero = 0;
  const atomc_limb cover = ATOMC_COVER(pad);
  atomc_limb excess[ATOMC_BELOW_LIMBS];
  /* A factor of 0 or 1 would show, so each is too high by sum - cover - 1, which is fresh. */
  const atomc_limb sum = (atomc_limb)(ATOMC_FACTOR((uint32_t)0) + ATOMC_FACTOR(0xffffffff) + 1);
  ATOMC_BELOW(copy)(excess, ATOMC_BOUND(m));
  ATOMC_FN(add_to_element)(excess, ATOMC_BOUND(m), (atomc_limb)(sum - cover - 2), &zero);
  for (atomc_limb *x = total; x != total + spans * ATOMC_SPAN; x += ATOMC_SPAN) {
    ATOMC_FN(add_to_element)(x, ATOMC_BOUND(m), (atomc_limb)(sum - atomc_high(x)), &zero);
    ATOMC_FN(sub_limbs)(x, x, excess, ATOMC_ALL_ONES);
    atomc_set_high(x, ATOMC_SPAN, 0);
  }
}

#endif
