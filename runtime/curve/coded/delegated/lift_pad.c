#include "coded.h"

/* No pad was added. Rescaling hides the later uses of a point whose coordinates have one form. */
void ATOMC_FN(lift_pad)(atomc_limb *r, atomc_limb *total, const atomc_modulus *m) {
  ATOMC_FN(rescale)(r, total, ATOMC_PAD_OF(total), (const atomc_context *)m);
  ATOMC_FN(move_flag)(r, total);
}
