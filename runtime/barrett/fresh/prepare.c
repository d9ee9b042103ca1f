#include "flash.h"
#include "fresh.h"
#include "scaling.h"
#include "stride.h"

static void atomc_halve_times(atomc_limb *r, uint8_t count) {
  for (; count != 0; count--)
    ATOMC_FN(shift_right)(r, 0);
}

void ATOMC_FN(prepare)(atomc_modulus *m) {
  atomc_limb *scaled = ATOMC_SCALED(m);
  atomc_limb *spread = ATOMC_SPREAD(m);
  atomc_limb part[ATOMC_LIMBS];
#ifdef ATOMC_STRIDE_LIMBS
  static const atomc_limb stride[] ATOMC_IN_FLASH = {ATOMC_STRIDE_LIMBS};
  atomc_read_limbs(spread, ATOMC_FLASH_ADDRESS(stride), 0, ATOMC_LIMBS);
#else
  ATOMC_FN(copy)(spread, m->n);
#endif
  atomc_fill_limbs(scaled, spread);

  /* It loses each of these parts that leaves its top bit set. */
  ATOMC_FN(copy)(part, scaled);
  for (uint8_t i = 0; i < 6; i++) {
    ATOMC_FN(shift_right)(part, 0);
    ATOMC_FN(sub_limbs)(scaled, scaled, part, ATOMC_ALL_ONES);
    const atomc_limb full = atomc_mask(atomc_top_bit(scaled[ATOMC_LIMBS - 1]));
    ATOMC_FN(add_limbs)(scaled, scaled, part, (atomc_limb)~full);
  }

  ATOMC_FN(copy)(part, scaled);
  atomc_halve_times(part, 5);
  ATOMC_FN(sub_limbs)(ATOMC_EXCESS(m), scaled, part, ATOMC_ALL_ONES);
  ATOMC_FN(sub_limbs)(part, ATOMC_EXCESS(m), part, ATOMC_ALL_ONES);
  atomc_halve_times(part, 16);
  ATOMC_FN(add_limbs)(spread, spread, part, ATOMC_ALL_ONES);
  atomc_find_reciprocal(m);
}
