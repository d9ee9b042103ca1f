#include "polynomial.h"

/* The result is not reduced: its bound is the sum of the operands'. */
void ATOMC_FN(add_lazy)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                        const atomc_modulus *m) {
  amns_word left[AMNS_N];
  amns_word right[AMNS_N];
  (void)m;
  amns_load(left, a);
  amns_load(right, b);
  AMNS_EACH(i) amns_add(left + i, left + i, right + i);
  amns_store(r, left);
}
