#include "limb.h"

/* r may hold another form of a. Their distance would be the weight of a form of 0, which the last
   selection has shown, so each limb is stored over zero. */
void ATOMC_FN(copy)(atomc_limb *r, const atomc_limb *a) {
  volatile atomc_limb *const to = r;
  for (size_t i = 0; i < ATOMC_LIMBS; i++) {
    const atomc_limb limb = a[i];
    to[i] = 0;
    to[i] = limb;
  }
}
