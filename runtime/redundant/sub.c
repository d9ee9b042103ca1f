#include "redundant.h"

void ATOMC_FN(sub)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                   const atomc_modulus *m) {
  ATOMC_BELOW(sub)(r, a, b, ATOMC_WIDE(m));
}
