#include "byte_limbs.h"
#include "scalar.h"

atomc_limb ATOMC_FN(scalar_bytes_zero)(const uint8_t *bytes, size_t length) {
  atomc_limb seen = 0;
  for (size_t rank = 0; rank < length; rank += ATOMC_LIMB_BYTES)
    seen = atomc_opaque(seen | atomc_read_limb(bytes, length, rank));
  return atomc_limb_is_zero(seen);
}
