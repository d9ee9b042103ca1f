#include "coded.h"

/* Returns a mask: whether an element of the field is zero. It has only one form. */
atomc_limb ATOMC_FN(vanishes)(const atomc_limb *a, const atomc_modulus *m) {
  ATOMC_KEEP(m);
  return ATOMC_FN(is_zero)(a);
}
