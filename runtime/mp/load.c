#include "limb.h"

void ATOMC_FN(load)(atomc_limb *r, const uint8_t *bytes, size_t length) {
  size_t left = (size_t)ATOMC_LIMBS * ATOMC_LIMB_BYTES;
  for (size_t i = ATOMC_LIMBS; i-- > 0;) {
    atomc_limb limb = 0;
    for (unsigned j = 0; j < ATOMC_LIMB_BYTES; j++, left--)
      limb = (atomc_limb)(limb * 256u + (left <= length ? *bytes++ : 0u));
    r[i] = atomc_opaque(limb);
  }
}
