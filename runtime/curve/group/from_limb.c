#include "limb.h"

/* The only literal of a group is 1. */
void ATOMC_FN(from_limb)(atomc_limb *r, atomc_limb value, const atomc_context *ctx) {
  (void)value;
  ATOMC_FN(neutral)(r, ctx);
}
