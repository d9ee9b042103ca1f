#include "limb.h"

void ATOMC_FN(negate_sum)(atomc_limb *r, const atomc_limb *table, size_t count) {
  ATOMC_FN(clear)(r);
  for (; count != 0; count--, table += ATOMC_LIMBS)
    ATOMC_FN(take_away)(r, table);
}
