#include "mixed_radix.h"

/* Adds half of the bits of a, as its code says, and gives the s with which the kernel hid them. */
static atomc_limb atomc_add_half(atomc_limb *total, const atomc_limb *a, const uint8_t *code,
                                 uint32_t *stream) {
  const atomc_limb s = (atomc_limb)ATOMC_FN(stream_next)(stream);
  ATOMC_FN(xor_multiple)(total, a, s, code);
  return s;
}

/* To a fresh form of 0 it adds the odd bits of the chosen entry, the even bits of each other, and
   the even bits of their sum. */
void ATOMC_FN(blend)(atomc_limb *r, const atomc_limb *first, const atomc_limb *second, size_t count,
                     const uint8_t *codes, const atomc_limb *minus_sum, uint32_t *stream,
                     const atomc_modulus *m) {
  const uint8_t even = 1;
  atomc_limb total[ATOMC_LIMBS];
  ATOMC_KEEP(m);
  ATOMC_FN(clear)(total);
  ATOMC_FN(split)(total, (atomc_limb)ATOMC_FN(stream_next)(stream));
  atomc_limb cover = atomc_add_half(total, first, codes, stream);
  for (size_t i = 1; i < count; i++, second += ATOMC_LIMBS)
    cover ^= atomc_add_half(total, second, codes + i, stream);
  cover ^= atomc_add_half(total, minus_sum, &even, stream);
  cover = (atomc_limb)(cover << ATOMC_LIMB_BITS / 2 | cover >> ATOMC_LIMB_BITS / 2);
  stream[0] ^= total[0];
  ATOMC_FN(clear)(r);
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    r[i] = atomc_opaque(total[i] ^ cover);
}
