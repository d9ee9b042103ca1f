#include "gcd.h"

void ATOMC_FN(newton_step)(atomc_limb *x, const atomc_limb *y) {
  *x = atomc_low_product(*x, (atomc_limb)(atomc_low_product(*x, y[0]) + 2));
}
