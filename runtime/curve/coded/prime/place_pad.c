#include "cover.h"

/* The span that holds a coordinate of zero under this pad. */
void ATOMC_FN(place_pad)(atomc_limb *span, const atomc_limb *pad, const atomc_modulus *m) {
  ATOMC_FN(sub_limbs)(span, pad, ATOMC_BOUND(m), ATOMC_ALL_ONES);
  atomc_set_high(span, ATOMC_SPAN, ATOMC_COVER(pad));
}
