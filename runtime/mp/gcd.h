/* Common factors, which cost far less than an inverse. */
#ifndef ATOMC_GCD_H
#define ATOMC_GCD_H

#include "carry.h"

/* f = the GCD of the odd f and of g, which both have so many limbs and are below 256^length.
   Returns a mask: whether that is 1. It overwrites g and as many limbs of scratch. */
atomc_limb ATOMC_FN(gcd)(atomc_limb *f, atomc_limb *g, atomc_limb *scratch, size_t limbs,
                         size_t length);

/* The lowest limbs decide this many division steps, whose factors fit in a signed limb. */
#define ATOMC_GCD_STEPS (ATOMC_LIMB_BITS - 2)

/* i steps take the whole (f, g) to (a * f + b * g, c * f + d * g) / 2^i. */
typedef struct {
  atomc_limb f, g, a, b, c, d;
  /* g before it was halved, which the contract of a step speaks of. */
  atomc_limb sum;
  /* A mask: whether delta is positive. */
  atomc_limb positive;
  uint32_t minus_delta;
} atomc_gcd_state;

/* Two factors as magnitudes and masks, and the masks that continue f and g above their limbs. */
typedef struct {
  atomc_limb a, a_sign, b, b_sign, f_sign, g_sign;
  /* What the division leaves over. It is 0, but the contract speaks of any factors. */
  atomc_limb dropped;
} atomc_gcd_row;

/* One step on an atomc_gcd_state. */
void ATOMC_FN(gcd_step)(void *s);
/* r = the magnitude of the signed x. Returns its sign. */
atomc_limb ATOMC_FN(gcd_magnitude)(atomc_limb *r, atomc_limb x);
/* r = (a * f + b * g) / 2^ATOMC_GCD_STEPS, for an atomc_gcd_row. r may be g. Returns its sign. */
atomc_limb ATOMC_FN(gcd_combine)(atomc_limb *r, const atomc_limb *f, const atomc_limb *g,
                                 size_t size, void *row);
/* r = the magnitude of the odd f, which r may be. Returns a mask: whether that is 1. */
atomc_limb ATOMC_FN(gcd_absolute)(atomc_limb *r, const atomc_limb *f, size_t size, atomc_limb sign);

/* Doubles the low bits in which the limb x is -1 / y. */
void ATOMC_FN(newton_step)(atomc_limb *x, const atomc_limb *y);
/* Adds to x the multiple of y that clears its lowest limb, and shifts that limb out and returns
   it. The factor is shifted into q from the top. `inverse` is -1 / y. */
atomc_limb ATOMC_FN(hensel_step)(atomc_limb *q, atomc_limb *x, const atomc_limb *y,
                                 atomc_limb inverse);

/* -1 / odd, modulo the radix. */
ATOMC_INLINE atomc_limb atomc_negated_inverse(const atomc_limb *odd) {
  atomc_limb inverse = 1;
  for (unsigned bits = 1; bits < ATOMC_LIMB_BITS; bits *= 2)
    ATOMC_FN(newton_step)(&inverse, odd);
  return inverse;
}

#endif
