#include "mixed_radix.h"

void ATOMC_FN(take_away)(atomc_limb *r, const atomc_limb *a) {
  ATOMC_FN(add)(r, r, a, NULL);
}
