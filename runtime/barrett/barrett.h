/* Barrett's reduction needs a modulus whose top bit is set, and the length of n is secret. So an
   element is a number below N, the multiple of n by a power of two that fills every limb. */
#ifndef ATOMC_BARRETT_H
#define ATOMC_BARRETT_H

#include "carry.h"

/* N, and the reciprocal (R^2 - 1) / N - R, rounded down. */
#define ATOMC_SCALED(m) ((m)->extra + ATOMC_EXTRA_LIMBS - 2 * ATOMC_LIMBS)
#define ATOMC_RECIPROCAL(m) ((m)->extra + ATOMC_EXTRA_LIMBS - ATOMC_LIMBS)

#endif
