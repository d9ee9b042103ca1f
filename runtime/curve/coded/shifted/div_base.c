#include "coded.h"

void ATOMC_FN(div_base)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                        const atomc_modulus *m) {
  atomc_limb negated[ATOMC_LIMBS];
  ATOMC_FN(invert)(negated, b, (const atomc_context *)m);
  ATOMC_FN(mul)(r, a, negated, m);
  atomc_clear_code(ATOMC_FLAG(negated));
}
