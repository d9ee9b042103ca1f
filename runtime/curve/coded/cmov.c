#include "coded.h"

/* For a mask that may show. */
void ATOMC_FN(cmov)(atomc_limb *r, const atomc_limb *a, atomc_limb mask) {
  uint8_t slots[3];
  for (size_t i = 0; i < ATOMC_BODY; i += ATOMC_SPAN)
    ATOMC_BELOW(cmov)(r + i, a + i, mask);
  ATOMC_FN(copy_codes)(slots, ATOMC_FLAG_OF(r), 1);
  ATOMC_FN(copy_codes)(slots + 1, ATOMC_FLAG_OF(a), 1);
  slots[2] = (uint8_t)mask;
  ATOMC_FN(flag_move)(slots);
  ATOMC_FN(copy_codes)(ATOMC_FLAG(r), slots, 1);
  atomc_clear_code(slots);
  atomc_clear_code(slots + 1);
}
