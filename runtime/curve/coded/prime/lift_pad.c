#include "coded.h"

/* Each coordinate of the total is a sum of two elements. Once it is reduced, the field's products
   take the pad off as they rescale the point by it. */
void ATOMC_FN(lift_pad)(atomc_limb *r, atomc_limb *total, const atomc_limb *pad, uint32_t *stream,
                        const atomc_modulus *m) {
  (void)stream;
  for (atomc_limb *x = total; x != total + ATOMC_BODY; x += ATOMC_SPAN) {
    const atomc_limb borrow = ATOMC_FN(sub_limbs)(x, x, ATOMC_BOUND(m), ATOMC_ALL_ONES);
    const atomc_limb carry = atomc_mask(x[ATOMC_BELOW_LIMBS]);
    ATOMC_FN(add_limbs)(x, x, ATOMC_BOUND(m), (atomc_limb)(borrow & ~carry));
  }
  ATOMC_FN(unpad)(r, total, pad, m);
  ATOMC_FN(move_flag)(r, total);
}
