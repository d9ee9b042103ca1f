#include "limb.h"

atomc_limb ATOMC_FN(shift_right)(atomc_limb *r, atomc_limb top) {
  const atomc_limb top_bit = (atomc_limb)1 << ATOMC_TOP_BIT;
  for (size_t i = ATOMC_LIMBS; i-- > 0;) {
    const atomc_limb limb = r[i];
    r[i] = (atomc_limb)(limb >> 1 | (top & top_bit));
    top = atomc_mask(limb);
  }
  return top;
}
