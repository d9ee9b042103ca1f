#include "coded.h"

void ATOMC_FN(sqr)(atomc_limb *r, const atomc_limb *a, const atomc_modulus *m) {
  const atomc_limb infinite = ATOMC_FN(finite_sqr)(r, a, m);
  if (ATOMC_EVEN_ORDER || r != a)
    ATOMC_FN(seal)(r, a, infinite);
}
