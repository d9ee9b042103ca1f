#include "coded.h"

/* The field's products take the pad off as they rescale the point by it. */
void ATOMC_FN(lift_pad)(atomc_limb *r, atomc_limb *total, const atomc_modulus *m) {
  ATOMC_FN(unpad)(r, total, ATOMC_PAD_OF(total), m);
  ATOMC_FN(move_flag)(r, total);
}
