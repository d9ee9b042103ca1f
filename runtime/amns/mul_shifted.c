#include "reduction.h"
#include "shift.h"

void ATOMC_FN(mul_shifted)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b, atomc_limb s,
                           const atomc_modulus *m) {
  amns_wide c[AMNS_N];
  (void)m;
  amns_multiply_shifted(c, a, b, s);
  amns_reduce(r, c);
}
