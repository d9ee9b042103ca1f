#include "shares.h"

/* Only shares_refresh hides the value. */
void ATOMC_FN(shares_set)(atomc_limb *r, atomc_limb value, atomc_limb lost) {
  for (size_t i = 0; i < 2 * ATOMC_SHARE; i++)
    r[i] = atomc_opaque(0);
  r[0] = lost;
  r[1] = value;
}
