#include "fresh.h"

void ATOMC_FN(take_away)(atomc_limb *r, const atomc_limb *a) {
  ATOMC_FN(sub_limbs)(r, r, a, ATOMC_ALL_ONES);
}
