#include "carry.h"
#include "scalar.h"

atomc_limb ATOMC_FN(scalar_load)(atomc_limb *r, size_t size, const uint8_t *bytes, size_t length,
                                 size_t keep) {
  atomc_limb limb = 0;
  for (size_t rank = size; rank-- > 0;) {
    uint8_t byte = rank < length ? bytes[length - 1 - rank] : 0;
    if (rank == length - 1)
      byte &= (uint8_t)keep;
    limb = atomc_opaque((atomc_limb)(1u * limb << 4 << 4 | byte));
    r[rank / ATOMC_LIMB_BYTES] = limb;
  }
  return (atomc_limb)~atomc_limb_is_zero((uint8_t)(bytes[0] & ~keep));
}
