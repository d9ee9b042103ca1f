/* Under --protect power, a selection adds q * U to the chosen element, for a fresh q of 16 bits,
   and takes H away if the sum has its top bit set. The numbers are 27 bits longer than the stride,
   so that all of these are multiples of it:

     N, from R / 2 up to R / 2 + R / 64;
     H = N - N / 32, which is below R / 2;
     U = (N - N / 16) / 2^16 + the stride, so that q * U is below H, and the sum below R. */
#ifndef ATOMC_FRESH_H
#define ATOMC_FRESH_H

#include "barrett.h"

#define ATOMC_SPREAD(m) (ATOMC_SCALED(m) - ATOMC_LIMBS)
#define ATOMC_EXCESS(m) (ATOMC_SCALED(m) - 2 * ATOMC_LIMBS)

#endif
