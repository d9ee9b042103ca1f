#include "polynomial.h"

/* Each coefficient is only needed modulo phi. */
void ATOMC_FN(take_away)(atomc_limb *r, const atomc_limb *a) {
  ATOMC_FN(sub_lazy)(r, r, a, NULL);
}
