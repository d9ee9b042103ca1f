#include "coded.h"

/* The negative of the sum of the bodies, which is the complement of one less than that sum. */
void ATOMC_FN(negate_sum)(atomc_limb *r, const atomc_limb *table, size_t count) {
  const uint8_t zero = 0;
  atomc_fill(r, ATOMC_BODY, ATOMC_ALL_ONES);
  for (; count != 0; count--, table += ATOMC_LIMBS)
    ATOMC_FN(add_multiple)(r, table, 1, &zero);
  atomc_complement(r, ATOMC_BODY);
}
