#include "carry.h"
#include "scalar.h"

void ATOMC_FN(logarithm_set)(atomc_limb *r, atomc_limb value, atomc_limb lost, size_t size) {
  const size_t last = size / ATOMC_LIMB_BYTES - 1;
  for (size_t i = 0; i < last; i++)
    r[i] = atomc_opaque(i == 0 ? value : 0);
  r[last] = lost;
}
