/* Limbs in big-endian byte strings. The weight of a word tells less of each bit than that of a
   byte, so a core that can reach a word at any address takes it at once. */
#ifndef ATOMC_BYTE_LIMBS_H
#define ATOMC_BYTE_LIMBS_H

#include "carry.h"

#if defined(__ARM_FEATURE_UNALIGNED) && defined(__ARMEL__) && ATOMC_LIMB_BITS == 32
#define ATOMC_UNALIGNED_LIMBS
#endif

/* The limb whose lowest byte has this rank in the string. Zeros lead the string. */
ATOMC_INLINE atomc_limb atomc_read_limb(const uint8_t *bytes, size_t length, size_t rank) {
  atomc_limb limb = 0;
#ifdef ATOMC_UNALIGNED_LIMBS
  if (rank + 4 <= length) {
    __asm__ __volatile__("ldr %0, [%1]\n\trev %0, %0"
                         : "=r"(limb)
                         : "r"(bytes + (length - 4 - rank))
                         : "memory");
    return limb;
  }
#endif
  for (size_t at = rank + ATOMC_LIMB_BYTES; at-- > rank;)
    if (at < length)
      limb = atomc_opaque((atomc_limb)(1u * limb << 4 << 4 | bytes[length - 1 - at]));
  return limb;
}

#endif
