#include "coded.h"

/* Makes a body a point, with the flag that blend has chosen. */
void ATOMC_FN(move_flag)(atomc_limb *r, atomc_limb *total) {
  for (size_t i = ATOMC_BELOW_LIMBS; i < ATOMC_BODY; i += ATOMC_SPAN)
    r[i] = 0;
  ATOMC_FN(copy_codes)(ATOMC_FLAG(r), ATOMC_FLAG(total), 1);
  atomc_clear_code(ATOMC_FLAG(total));
}
