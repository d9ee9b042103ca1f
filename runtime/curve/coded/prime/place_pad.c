#include "cover.h"

/* The span that holds a coordinate of zero under this pad. */
void ATOMC_FN(place_pad)(atomc_limb *start, const atomc_limb *pad, const atomc_modulus *m) {
  ATOMC_FN(sub_limbs)(start, pad, ATOMC_BOUND(m), ATOMC_ALL_ONES);
  /* The proof follows a cover that is shifted once it is whole. */
  atomc_set_high(start, ATOMC_SPAN, atomc_opaque(ATOMC_COVER(pad)));
}
