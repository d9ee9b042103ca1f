#include "mixed_radix.h"
#include "terms.h"

ATOMC_INLINE void atomc_add_shifted(atomc_limb *r, atomc_limb q, unsigned shift) {
  const unsigned bits = shift % ATOMC_LIMB_BITS;
  r[shift / ATOMC_LIMB_BITS] ^= (atomc_limb)(q << bits);
  if (bits != 0)
    r[shift / ATOMC_LIMB_BITS + 1] ^= (atomc_limb)(q >> (ATOMC_LIMB_BITS - bits));
}

#define ATOMC_TERM(shift) atomc_add_shifted(r, q, shift);

/* Adds q * f to the polynomial in the limbs of r, and makes that an element. */
void ATOMC_FN(split)(atomc_limb *r, atomc_limb q) {
  ATOMC_FIELD_TERMS
  atomc_limb rest = ATOMC_REMAINDER(r);
  for (size_t i = ATOMC_BELOW_LIMBS; i-- > 0;) {
    const atomc_limb quotient = atomc_radix_high(rest);
    rest = r[i] ^ atomc_radix_low(quotient);
    r[i] = quotient;
  }
  ATOMC_REMAINDER(r) = rest;
}
