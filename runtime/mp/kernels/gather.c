#include "carry.h"

void ATOMC_FN(gather)(atomc_limb *r, const atomc_limb *table, size_t count, size_t index,
                      const atomc_modulus *m) {
  (void)m;
  ATOMC_FN(copy)(r, table);
  for (size_t entry = 1; entry < count; entry++) {
    /* An index may be wider than a limb. */
    size_t difference = entry ^ index;
    atomc_limb folded = 0;
    for (size_t byte = 0; byte < sizeof difference; byte++, difference >>= 8)
      folded |= (uint8_t)difference;
    table += ATOMC_LIMBS;
    ATOMC_FN(cmov)(r, table, atomc_limb_is_zero(folded));
  }
}
