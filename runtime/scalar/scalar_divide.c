#include "carry.h"
#include "scalar.h"

/* r = 2r + bit - m, or + m if r was negative. Returns 1 unless it is negative now. */
ATOMC_NOT_INLINED static atomc_limb atomc_division_step(atomc_limb *r, const atomc_limb *m,
                                                        size_t limbs, atomc_limb bit) {
  const atomc_limb flip = atomc_opaque((atomc_limb)~atomc_mask(atomc_top_bit(r[limbs - 1])));
#if defined(__ARM_ARCH_7EM__) && ATOMC_LIMB_BITS == 32
  /* Here a wide sum is one instruction. The carry holds the bit that doubling pushes out too. */
  atomc_limb carry = (flip & 1) + bit;
  for (size_t i = 0; i < limbs; i++) {
    atomc_limb sum = m[i] ^ flip;
    __asm__("umaal %0, %1, %2, %3" : "+r"(sum), "+r"(carry) : "r"(r[i]), "r"(2));
    r[i] = sum;
  }
#else
  atomc_limb carry = flip & 1;
  for (size_t i = 0; i < limbs; i++) {
    const atomc_limb doubled = (atomc_limb)(1u * r[i] << 1 | bit);
    bit = atomc_top_bit(r[i]);
    r[i] = atomc_add_carry(doubled, m[i] ^ flip, &carry);
  }
#endif
  return atomc_top_bit(r[limbs - 1]) ^ 1;
}

/* Non-restoring division: r stays within -m to m - 1. The endless ones that lead a negative
   dividend leave the remainder -1. */
void ATOMC_FN(scalar_divide)(atomc_limb *a, size_t size, atomc_limb *r, const atomc_limb *m,
                             size_t m_size) {
  const atomc_limb sign = ATOMC_FN(scalar_negative)(a, size);
  ATOMC_FN(scalar_copy)(r, m_size, &sign, ATOMC_LIMB_BYTES);
  for (size_t i = size / ATOMC_LIMB_BYTES; i-- > 0;)
    for (unsigned step = 0; step < ATOMC_LIMB_BITS; step++) {
      const atomc_limb digit =
          atomc_division_step(r, m, m_size / ATOMC_LIMB_BYTES, atomc_top_bit(a[i]));
      a[i] = (atomc_limb)(1u * a[i] << 1 | digit);
    }
  ATOMC_FN(scalar_add)(r, m_size, m, m_size, ATOMC_FN(scalar_negative)(r, m_size), 0);
}
