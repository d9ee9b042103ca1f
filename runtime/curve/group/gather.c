#include "limb.h"

/* No table comes near half of the address space, so only a difference of zero wraps to a top bit.
 */
void ATOMC_FN(gather)(atomc_limb *r, const atomc_limb *table, size_t count, size_t index,
                      const atomc_modulus *m) {
  (void)m;
  ATOMC_FN(copy)(r, table);
  for (size_t entry = 1; entry < count; entry++) {
    const uint8_t top = (uint8_t)(((entry ^ index) - 1) >> (8 * sizeof index - 8));
    table += ATOMC_LIMBS;
    ATOMC_FN(cmov)(r, table, atomc_mask(atomc_opaque(top) >> 7));
  }
}
