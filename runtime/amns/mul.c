#include "reduction.h"

void ATOMC_FN(mul)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                   const atomc_modulus *m) {
  amns_word left[AMNS_N];
  amns_word diagonals[AMNS_DIAGONALS];
  amns_wide c[AMNS_N];
  (void)m;
  amns_load(left, a);
  amns_load(diagonals + AMNS_AT(0, 0), b);
  amns_wrap(diagonals);
  amns_multiply(c, left, diagonals);
  amns_reduce(r, c);
}
