#include "barrett.h"

/* r = r mod N, where r is below 2N and has the mask `top` as one more bit. Returns a mask: whether
   N was taken away. */
atomc_limb ATOMC_FN(trim)(atomc_limb *r, atomc_limb top, const atomc_modulus *m) {
  const atomc_limb borrow = ATOMC_FN(sub_limbs)(r, r, ATOMC_SCALED(m), ATOMC_ALL_ONES);
  const atomc_limb small = (atomc_limb)(borrow & ~top);
  ATOMC_FN(add_limbs)(r, r, ATOMC_SCALED(m), small);
  return (atomc_limb)~small;
}
