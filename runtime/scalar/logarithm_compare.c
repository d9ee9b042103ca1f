#include "carry.h"
#include "scalar.h"

void ATOMC_FN(logarithm_compare)(uint8_t *differs, const atomc_limb *a, const uint8_t *bytes,
                                 size_t length, size_t size) {
  atomc_limb difference = 0, limb = 0;
  for (size_t rank = 0; rank < size; rank++) {
    if (rank % ATOMC_LIMB_BYTES == 0)
      limb = a[rank / ATOMC_LIMB_BYTES];
    difference |= (uint8_t)(limb ^ (rank < length ? bytes[length - 1 - rank] : 0));
    limb = atomc_opaque(limb >> 4 >> 4);
  }
  *differs = (uint8_t)(~atomc_limb_is_zero(difference) & 1);
}
