#include "carry.h"
#include "scalar.h"

void ATOMC_FN(scalar_copy)(atomc_limb *r, size_t size, const atomc_limb *a, size_t a_size) {
  const atomc_limb sign = ATOMC_FN(scalar_negative)(a, a_size);
  for (size_t i = 0; i < size / ATOMC_LIMB_BYTES; i++)
    r[i] = atomc_opaque(i < a_size / ATOMC_LIMB_BYTES ? a[i] : sign);
}
