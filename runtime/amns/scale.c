#include "polynomial.h"

/* r = a times the constant with that amns_constant_name. A product by one reduces. */
void ATOMC_FN(scale)(atomc_limb *r, const atomc_limb *a, uint8_t constant, const atomc_modulus *m) {
  atomc_limb factor[ATOMC_LIMBS];
  AMNS_EACH(i) {
    amns_word word;
    amns_look_up(&word, ATOMC_FLASH_ADDRESS(amns_constants),
                 ATOMC_TIMES((size_t)constant, AMNS_N) + i);
    amns_put(factor, i, &word);
  }
  ATOMC_FN(mul)(r, a, factor, m);
}
