#ifndef ATOMC_BLEND_H
#define ATOMC_BLEND_H

#include "factor.h"

/* total += the chosen one of `count` entries, of which the later follow `second`. With c = 2 for
   that entry and 1 for the others, it is

     sum of (s + c) * entry - sum of entries - s * sum of entries

   for any s. Every entry goes through the same steps with a factor that is as good as uniform. No
   factor is s + 1, which would equal those of the other entries. */
ATOMC_INLINE void atomc_add_chosen(atomc_limb *total, const atomc_limb *first,
                                   const atomc_limb *second, size_t count, const uint8_t *codes,
                                   const atomc_limb *minus_sum, atomc_limb s) {
  const uint8_t zero = 0;
  ATOMC_FN(element_add_multiple)(total, minus_sum, 1, &zero);
  ATOMC_FN(element_add_multiple)(total, first, s, codes);
  for (size_t i = 1; i < count; i++, second += ATOMC_LIMBS)
    ATOMC_FN(element_add_multiple)(total, second, s, codes + i);
  ATOMC_FN(element_add_multiple)(total, minus_sum, s, &zero);
}

#endif
