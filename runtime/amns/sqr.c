#include "reduction.h"

/* Each product of two different coefficients once, with one of them doubled. */
void ATOMC_FN(sqr)(atomc_limb *r, const atomc_limb *a, const atomc_modulus *m) {
  amns_word diagonals[AMNS_DIAGONALS];
  amns_word doubled[AMNS_N];
  amns_wide c[AMNS_N];
  amns_word *single = diagonals + AMNS_AT(0, 0);
  (void)m;
  amns_load(single, a);
  amns_wrap(diagonals);
  AMNS_EACH(i) amns_add(doubled + i, single + i, single + i);
  AMNS_EACH(k) {
    amns_wide sum;
    amns_wide_zero(&sum);
    AMNS_EACH_TERM(i) {
      const size_t j = i <= k ? k - i : AMNS_N + k - i;
      if (i <= j)
        amns_add_product(&sum, i < j ? doubled + i : single + i, diagonals + AMNS_AT(k, i));
    }
    amns_wide_copy(c + k, &sum);
  }
  amns_reduce(r, c);
}
