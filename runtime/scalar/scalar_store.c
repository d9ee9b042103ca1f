#include "carry.h"
#include "scalar.h"

void ATOMC_FN(scalar_store)(uint8_t *bytes, size_t length, const atomc_limb *a, size_t size,
                            atomc_limb error) {
  const atomc_limb kept = atomc_opaque((atomc_limb)~error);
  atomc_limb limb = 0;
  for (size_t rank = 0; rank < length; rank++) {
    if (rank % ATOMC_LIMB_BYTES == 0 && rank < size)
      limb = a[rank / ATOMC_LIMB_BYTES] & kept;
    bytes[length - 1 - rank] = (uint8_t)limb;
    limb = atomc_opaque(limb >> 4 >> 4);
  }
}
