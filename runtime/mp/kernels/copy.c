#include "limb.h"

void ATOMC_FN(copy)(atomc_limb *r, const atomc_limb *a) {
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    r[i] = atomc_opaque(a[i]);
}
