#include "coded.h"

/* The span that holds a coordinate of zero under this pad. */
void ATOMC_FN(place_pad)(atomc_limb *span, const atomc_limb *pad, const atomc_modulus *m) {
  (void)m;
  ATOMC_BELOW(copy)(span, pad);
  span[ATOMC_BELOW_LIMBS] = 0;
}
