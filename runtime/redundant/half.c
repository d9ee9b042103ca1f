#include "redundant.h"

void ATOMC_FN(half)(atomc_limb *r, const atomc_limb *a, const atomc_modulus *m) {
  ATOMC_BELOW(half)(r, a, ATOMC_WIDE(m));
}
