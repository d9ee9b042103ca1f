#include "redundant.h"

void ATOMC_FN(sqr)(atomc_limb *r, const atomc_limb *a, const atomc_modulus *m) {
  ATOMC_BELOW(sqr)(r, a, ATOMC_WIDE(m));
}
