#ifndef ATOMC_CARRYLESS_H
#define ATOMC_CARRYLESS_H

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

#endif
