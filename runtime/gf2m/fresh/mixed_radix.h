/* GF(2^m) under --protect power. A residue is held as any polynomial X modulo k * f, where k is
   irreducible and of a limb's degree, so it has as many forms as a limb has values.

   Written out, two forms would differ by a short multiple of the sparse f, and so share most limbs.
   So an element holds the quotient v of X by k, and then in one more limb the remainder t. Dividing
   by k spreads the difference over all of v. */
#ifndef ATOMC_MIXED_RADIX_H
#define ATOMC_MIXED_RADIX_H

#include "gf2m.h"

#define ATOMC_REMAINDER(a) ((a)[ATOMC_BELOW_LIMBS])

/* The exponents of k, but for 0 and its degree. None is above half the degree. */
#if ATOMC_LIMB_BITS == 8
#define ATOMC_RADIX_TERMS(term) (term(1) ^ term(3) ^ term(4))
#elif ATOMC_LIMB_BITS == 32
#define ATOMC_RADIX_TERMS(term) (term(2) ^ term(3) ^ term(7))
#endif
#define ATOMC_LOW_PART(shift) (a << (shift))
#define ATOMC_HIGH_PART(shift) (a >> (ATOMC_LIMB_BITS - (shift)))

/* The two limbs of k * a. The upper is an involution, so it also gives the quotient of two limbs by
   k from the upper of them. */
ATOMC_INLINE atomc_limb atomc_radix_low(atomc_limb a) {
  return (atomc_limb)(a ^ ATOMC_RADIX_TERMS(ATOMC_LOW_PART));
}
ATOMC_INLINE atomc_limb atomc_radix_high(atomc_limb a) {
  return (atomc_limb)(a ^ ATOMC_RADIX_TERMS(ATOMC_HIGH_PART));
}

/* Adds a polynomial of two limbs to an element that has no remainder yet. */
ATOMC_INLINE void atomc_add_short(atomc_limb *r, const atomc_limb *two) {
  const atomc_limb quotient = atomc_radix_high(two[1]);
  r[0] ^= quotient;
  ATOMC_REMAINDER(r) = two[0] ^ atomc_radix_low(quotient);
}

/* Turns a residue of the field below into an element. Even 0 gets a remainder, without which its
   products would have none. */
ATOMC_INLINE void atomc_enter(atomc_limb *r) {
  ATOMC_REMAINDER(r) = 0;
  ATOMC_FN(split)(r, (atomc_limb)0x9e3779b9u);
}

#endif
