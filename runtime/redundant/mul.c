#include "redundant.h"

void ATOMC_FN(mul)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                   const atomc_modulus *m) {
  ATOMC_BELOW(mul)(r, a, b, ATOMC_WIDE(m));
}
