#include "limb.h"

/* Writes X and then Y, or zeros if the mask `error` is set. */
void ATOMC_FN(write_point)(uint8_t *bytes, const atomc_limb *x, const atomc_limb *y,
                           atomc_limb error, const atomc_context *ctx) {
  ATOMC_BELOW(to_bytes)(bytes, x, error, ctx);
  ATOMC_BELOW(to_bytes)(bytes + ATOMC_BYTES, y, error, ctx);
}
