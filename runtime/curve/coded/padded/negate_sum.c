#include "coded.h"

/* The complement of the sum of the bodies, which is one less than its negative. */
void ATOMC_FN(negate_sum)(atomc_limb *r, const atomc_limb *table, size_t count) {
  const uint8_t zero = 0;
  atomc_clear_body(r);
  for (; count != 0; count--, table += ATOMC_LIMBS)
    ATOMC_FN(add_multiple)(r, table, 1, &zero);
  atomc_complement(r, ATOMC_BODY);
}
