#include "coded.h"

/* Once it is shifted, the base has a Z like any other point. */
void ATOMC_FN(mul_base)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                        const atomc_modulus *m) {
  ATOMC_FN(mul)(r, a, b, m);
}
