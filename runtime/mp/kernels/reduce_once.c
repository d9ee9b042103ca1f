#include "carry.h"

void ATOMC_FN(reduce_once)(atomc_limb *r, const atomc_limb *t, atomc_limb top,
                           const atomc_modulus *m) {
  const atomc_limb borrow = ATOMC_FN(sub_limbs)(r, t, m->n, ATOMC_ALL_ONES);
  ATOMC_FN(add_limbs)(r, r, m->n, (atomc_limb)(borrow & ~top));
}
