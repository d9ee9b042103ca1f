#include "byte_limbs.h"
#include "scalar.h"

void ATOMC_FN(scalar_load_little)(atomc_limb *r, size_t size, const uint8_t *bytes, size_t length) {
  for (size_t rank = 0; rank < size; rank += ATOMC_LIMB_BYTES) {
    atomc_limb limb = 0;
    size_t at = rank + ATOMC_LIMB_BYTES;
#ifdef ATOMC_UNALIGNED_LIMBS
    if (at <= length) {
      __asm__ __volatile__("ldr %0, [%1]" : "+r"(limb) : "r"(bytes + rank) : "memory");
      at = rank;
    }
#endif
    while (at-- > rank)
      if (at < length)
        limb = atomc_opaque((atomc_limb)(1u * limb << 4 << 4 | bytes[at]));
    r[rank / ATOMC_LIMB_BYTES] = atomc_opaque(limb);
  }
}
