#include "limb.h"
#include "scalar.h"

void ATOMC_FN(clear_limbs)(atomc_limb *r, size_t size) {
  for (volatile atomc_limb *next = r; size != 0; size -= ATOMC_LIMB_BYTES)
    *next++ = 0;
}
