#include "scaling.h"

void ATOMC_FN(prepare)(atomc_modulus *m) {
  atomc_fill_limbs(ATOMC_SCALED(m), m->n);
  atomc_find_reciprocal(m);
}
