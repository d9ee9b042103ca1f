#include "gf2m.h"

/* The bytes are coefficients. Those from x^m up are dropped, so bytes are in range exactly if
   to_bytes gives them back. */
void ATOMC_FN(from_bytes)(atomc_limb *r, const uint8_t *bytes, const atomc_context *ctx) {
  ATOMC_KEEP(ctx);
  ATOMC_FN(load)(r, bytes, ATOMC_BYTES);
  for (size_t i = ATOMC_DEGREE / ATOMC_LIMB_BITS; i < ATOMC_LIMBS; i++)
    r[i] = atomc_opaque(r[i] & atomc_bits_in_field(i));
}
