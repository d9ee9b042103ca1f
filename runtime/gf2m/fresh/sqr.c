#include "carryless.h"
#include "mixed_radix.h"

/* (k v + t)^2 = k (k v^2) + t^2. */
void ATOMC_FN(sqr)(atomc_limb *r, const atomc_limb *a, const atomc_modulus *m) {
  atomc_limb remainders[2];
  remainders[0] = remainders[1] = atomc_opaque(0);
  atomc_add_carryless(remainders, ATOMC_REMAINDER(a), ATOMC_REMAINDER(a));
  ATOMC_BELOW(sqr)(r, a, m);
  ATOMC_FN(join)(r, r, 0);
  atomc_add_short(r, remainders);
}
