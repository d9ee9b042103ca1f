#ifndef ATOMC_BLEND_H
#define ATOMC_BLEND_H

#include "factor.h"

/* total += the chosen one of `count` entries, of which the later follow `second`. With c = 2 for
   that entry and 1 for the others, it is

     sum of (s + c) * entry - (s + 1) * sum of entries

   for any s. Every entry goes through the same steps with a factor that is as good as uniform. */
ATOMC_INLINE void atomc_add_chosen(atomc_limb *total, const atomc_limb *first,
                                   const atomc_limb *second, size_t count, const uint8_t *codes,
                                   const atomc_limb *minus_sum, atomc_limb s) {
  const uint8_t zero = 0;
  ATOMC_FN(element_add_multiple)(total, first, s, codes);
  for (size_t i = 1; i < count; i++, second += ATOMC_LIMBS)
    ATOMC_FN(element_add_multiple)(total, second, s, codes + i);
  ATOMC_FN(element_add_multiple)(total, minus_sum, (atomc_limb)(s + 1), &zero);
}

#endif
