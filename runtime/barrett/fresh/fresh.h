/* Under --protect power, a selection adds a fresh multiple of U to the chosen element. U is a
   multiple of n that reaches nearly all limbs. The numbers are 21 bits longer than the stride, and
   N is at most 3/4 of R, so the sum does not overflow. */
#ifndef ATOMC_FRESH_H
#define ATOMC_FRESH_H

#include "barrett.h"

#define ATOMC_SPREAD(m) (ATOMC_SCALED(m) - ATOMC_LIMBS)

#endif
