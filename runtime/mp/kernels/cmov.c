#include "limb.h"

void ATOMC_FN(cmov)(atomc_limb *r, const atomc_limb *a, atomc_limb mask) {
  const atomc_limb take = atomc_opaque(mask);
  const atomc_limb keep = atomc_opaque((atomc_limb)~mask);
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    r[i] = (r[i] & keep) | (a[i] & take);
}
