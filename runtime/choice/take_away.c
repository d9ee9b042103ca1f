#include "carry.h"

/* r -= a, in the addition that `blend` uses. Here the limbs are one number. */
void ATOMC_FN(take_away)(atomc_limb *r, const atomc_limb *a) {
  atomc_limb borrow = 0;
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    r[i] = atomc_sub_borrow(r[i], a[i], &borrow);
}
