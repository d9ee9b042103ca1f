#include "coded.h"

/* r = r for the first code, and its negative for the second. */
void ATOMC_FN(invert_if)(atomc_limb *r, const uint8_t *codes, uint32_t *stream,
                         const atomc_modulus *m) {
  atomc_limb negated[ATOMC_LIMBS];
  ATOMC_FN(opposite)(negated, r, (const atomc_context *)m);
  ATOMC_FN(choose)(r, negated, codes, stream, m);
  atomc_clear_code(ATOMC_FLAG(negated));
}
