#include "coded.h"

/* No pad was added. Rescaling hides the later uses of a point whose coordinates have one form. */
void ATOMC_FN(lift_pad)(atomc_limb *r, atomc_limb *total, const atomc_limb *pad, uint32_t *stream,
                        const atomc_modulus *m) {
  (void)stream;
  ATOMC_FN(rescale)(r, total, pad, (const atomc_context *)m);
  ATOMC_FN(move_flag)(r, total);
}
