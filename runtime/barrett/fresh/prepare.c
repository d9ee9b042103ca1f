#include "flash.h"
#include "fresh.h"
#include "scaling.h"
#include "stride.h"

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

  /* From 3/4 of R up, it loses a quarter. */
  const atomc_limb top = scaled[ATOMC_LIMBS - 1];
  ATOMC_FN(copy)(part, scaled);
  ATOMC_FN(shift_right)(part, 0);
  ATOMC_FN(shift_right)(part, 0);
  ATOMC_FN(sub_limbs)(scaled, scaled, part, atomc_mask(atomc_top_bit((atomc_limb)(top + top))));

  /* U = stride + N / 2^19, so 2^16 * U is at most a quarter of N. */
  ATOMC_FN(copy)(part, scaled);
  for (uint8_t i = 0; i < 19; i++)
    ATOMC_FN(shift_right)(part, 0);
  ATOMC_FN(add_limbs)(spread, spread, part, ATOMC_ALL_ONES);
  atomc_find_reciprocal(m);
}
