#include "gf2m.h"

/* An integer is a sum of ones, so only its parity counts. */
void ATOMC_FN(from_limb)(atomc_limb *r, atomc_limb value, const atomc_context *ctx) {
  ATOMC_KEEP(ctx);
  ATOMC_FN(load)(r, NULL, 0);
  r[0] = value & 1;
}
