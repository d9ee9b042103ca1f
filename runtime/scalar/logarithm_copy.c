#include "carry.h"
#include "scalar.h"

void ATOMC_FN(logarithm_copy)(atomc_limb *r, const atomc_limb *a, size_t size) {
  for (size_t i = 0; i < size / ATOMC_LIMB_BYTES; i++)
    r[i] = atomc_opaque(a[i]);
}
