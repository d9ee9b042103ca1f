#include "carry.h"
#include "scalar.h"

void ATOMC_FN(scalar_cmov)(atomc_limb *r, const atomc_limb *a, atomc_limb mask, size_t size) {
  const atomc_limb take = atomc_opaque(mask);
  const atomc_limb keep = atomc_opaque((atomc_limb)~mask);
  for (size_t i = 0; i < size / ATOMC_LIMB_BYTES; i++)
    r[i] = (r[i] & keep) | (a[i] & take);
}
