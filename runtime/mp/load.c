#include "limb.h"

void ATOMC_FN(load)(atomc_limb *r, const uint8_t *bytes, size_t length) {
  for (size_t i = 0; i < ATOMC_LIMBS; i++) {
    const size_t end = length;
    length = end < ATOMC_LIMB_BYTES ? 0 : end - ATOMC_LIMB_BYTES;
    atomc_limb limb = 0;
    for (size_t j = length; j < end; j++)
      limb = (atomc_limb)(limb * 256u + bytes[j]);
    r[i] = atomc_opaque(limb);
  }
}
