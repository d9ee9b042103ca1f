#include "gf2m.h"

/* Limb i of x >> shift, where x has `count` limbs. */
ATOMC_INLINE atomc_limb atomc_shifted_down(const atomc_limb *x, size_t count, size_t i,
                                           unsigned shift) {
  const size_t from = i + shift / ATOMC_LIMB_BITS;
  const unsigned bits = shift % ATOMC_LIMB_BITS;
  atomc_limb limb = from < count ? (atomc_limb)(x[from] >> bits) : 0;
  if (bits != 0 && from + 1 < count)
    limb |= (atomc_limb)(1u * x[from + 1] << (ATOMC_LIMB_BITS - bits));
  return limb;
}

/* Limb i of x << shift. */
ATOMC_INLINE atomc_limb atomc_shifted_up(const atomc_limb *x, size_t i, unsigned shift) {
  const size_t limbs = shift / ATOMC_LIMB_BITS;
  const unsigned bits = shift % ATOMC_LIMB_BITS;
  atomc_limb limb = i >= limbs ? (atomc_limb)(1u * x[i - limbs] << bits) : 0;
  if (bits != 0 && i > limbs)
    limb |= (atomc_limb)(x[i - limbs - 1] >> (ATOMC_LIMB_BITS - bits));
  return limb;
}

#define ATOMC_DOWN(shift) atomc_shifted_down(q, ATOMC_LIMBS, i, shift)
#define ATOMC_UP(shift) atomc_shifted_up(q, i, shift)
#define ATOMC_PASS(shifts)                                                                         \
  for (size_t i = 0; i < ATOMC_LIMBS; i++)                                                         \
    q[i] ^= (atomc_limb)(shifts);

/* r = t mod f, for a product t of two elements. The quotient q comes first, from the part of t
   above x^m, and then r = t + q f. */
void ATOMC_FN(reduce)(atomc_limb *r, const atomc_limb *t) {
  atomc_limb q[ATOMC_LIMBS];
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    q[i] = atomc_opaque(atomc_shifted_down(t, 2 * ATOMC_LIMBS, i, ATOMC_DEGREE));
  ATOMC_QUOTIENT_PASSES
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    r[i] = (atomc_limb)((t[i] ^ ATOMC_LOW_TERMS) & atomc_bits_in_field(i));
}
