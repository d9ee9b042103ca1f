#include "carryless.h"
#include "mixed_radix.h"

/* (k v + t) (k w + u) = k (k v w + t w + u v) + t u, with the middle terms from Karatsuba's
   identity. No residue is ever alone in a register. */
void ATOMC_FN(mul)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                   const atomc_modulus *m) {
  atomc_limb quotients[ATOMC_BELOW_LIMBS];
  atomc_limb middle[ATOMC_BELOW_LIMBS];
  atomc_limb other[ATOMC_BELOW_LIMBS];
  atomc_limb remainders[2];
  remainders[0] = remainders[1] = atomc_opaque(0);
  atomc_add_carryless(remainders, ATOMC_REMAINDER(a), ATOMC_REMAINDER(b));
  ATOMC_BELOW(mul)(quotients, a, b, m);
  ATOMC_BELOW(copy)(middle, a);
  ATOMC_BELOW(copy)(other, b);
  middle[0] ^= ATOMC_REMAINDER(a);
  other[0] ^= ATOMC_REMAINDER(b);
  ATOMC_BELOW(mul)(middle, middle, other, m);
  ATOMC_BELOW(add)(middle, middle, quotients, m);
  middle[0] ^= remainders[0];
  middle[1] ^= remainders[1];
  ATOMC_FN(join)(quotients, quotients, 0);
  ATOMC_BELOW(add)(r, quotients, middle, m);
  atomc_add_short(r, remainders);
}
