#include "redundant.h"

void ATOMC_FN(negate_sum)(atomc_limb *r, const atomc_limb *table, size_t count) {
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    ((volatile atomc_limb *)r)[i] = 0;
  for (; count != 0; count--, table += ATOMC_LIMBS)
    ATOMC_FN(sub_limbs)(r, r, table, ATOMC_ALL_ONES);
}
