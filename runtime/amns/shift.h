#ifndef AMNS_SHIFT_H
#define AMNS_SHIFT_H

#include "polynomial.h"

/* b = b * X^distance if the mask is set. */
AMNS_STEP void amns_shift_if(amns_word *b, size_t distance, atomc_limb mask) {
  amns_word shifted[AMNS_N];
  AMNS_EACH(k) {
    size_t from = k;
    size_t wraps = 0;
    for (; from < distance; from += AMNS_N)
      wraps++;
    amns_copy(shifted + k, b + from - distance);
    for (; wraps > 0; wraps--)
      amns_times_lambda(shifted + k, shifted + k);
  }
  AMNS_EACH(k) amns_move_if(b + k, shifted + k, (amns_digit)mask);
}

/* c = a * b * X^s mod E, for a secret s below 8: Negre's randomized product, whose shift n - s is
   counted from the other end here. An operand is shifted, since its words are half as long. */
AMNS_STEP void amns_multiply_shifted(amns_wide *c, const atomc_limb *a, const atomc_limb *b,
                                     atomc_limb s) {
  amns_word left[AMNS_N];
  amns_word diagonals[AMNS_DIAGONALS];
  amns_word *right = diagonals + AMNS_AT(0, 0);
  amns_load(left, a);
  amns_load(right, b);
  amns_shift_if(right, 1, atomc_mask(s));
  s = atomc_opaque(s >> 1);
  amns_shift_if(right, 2, atomc_mask(s));
  s = atomc_opaque(s >> 1);
  amns_shift_if(right, 4, atomc_mask(s));
  amns_wrap(diagonals);
  amns_multiply(c, left, diagonals);
}

#endif
