#include "gf2m.h"

/* A comb's teeth are far enough apart that no column of an integer product of two combed limbs
   carries into the next tooth. */
#if ATOMC_LIMB_BITS == 64
#define ATOMC_PITCH 5u
#define ATOMC_TEETH 0x1084210842108421u
#elif ATOMC_LIMB_BITS == 32
#define ATOMC_PITCH 4u
#define ATOMC_TEETH 0x11111111u
#else
#define ATOMC_PITCH 3u
#define ATOMC_TEETH 0x9249u
#endif
/* The phase is below twice the pitch. A remainder could be a library call. */
#define ATOMC_COMB(phase)                                                                          \
  ((atomc_limb)(ATOMC_TEETH << ((phase) < ATOMC_PITCH ? (phase) : (phase) - ATOMC_PITCH)))

/* Adds the product of two limbs, without carries, to the two limbs at t. */
static void atomc_add_carryless(atomc_limb *t, atomc_limb a, atomc_limb b) {
  atomc_limb a_parts[ATOMC_PITCH];
  atomc_limb b_parts[2 * ATOMC_PITCH];
  for (unsigned phase = 0; phase < ATOMC_PITCH; phase++) {
    a_parts[phase] = a & ATOMC_COMB(phase);
    b_parts[phase] = b_parts[ATOMC_PITCH + phase] = b & ATOMC_COMB(phase);
  }
  for (unsigned phase = 0; phase < ATOMC_PITCH; phase++) {
    atomc_limb low = 0;
    atomc_limb high = 0;
    for (unsigned i = 0; i < ATOMC_PITCH; i++) {
      atomc_limb carry = 0;
      low ^= atomc_multiply_add(a_parts[i], b_parts[ATOMC_PITCH + phase - i], 0, &carry);
      high ^= carry;
    }
    t[0] ^= low & ATOMC_COMB(phase);
    t[1] ^= high & ATOMC_COMB(phase + ATOMC_PITCH - ATOMC_LIMB_BITS % ATOMC_PITCH);
  }
}

/* Karatsuba's identity on every pair of limbs, as Weimerskirch and Paar arrange it. The product of
   a[i] and b[i] belongs in each of the columns from i to i + ATOMC_LIMBS - 1. */
void ATOMC_FN(mul)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                   const atomc_modulus *m) {
  atomc_limb t[2 * ATOMC_LIMBS];
  (void)m;
  ATOMC_FN(load)(t, NULL, 0);
  t[ATOMC_LIMBS] = 0;
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    atomc_add_carryless(t + i, a[i], b[i]);
  for (size_t i = 1; i <= ATOMC_LIMBS; i++)
    t[i] ^= t[i - 1];
  const atomc_limb all = t[ATOMC_LIMBS];
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    t[ATOMC_LIMBS + i] = all ^ t[i];
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    for (size_t j = i + 1; j < ATOMC_LIMBS; j++)
      atomc_add_carryless(t + i + j, a[i] ^ a[j], b[i] ^ b[j]);
  ATOMC_FN(reduce)(r, t);
}
