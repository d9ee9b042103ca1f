#include "coded.h"

/* A pad, as an element of the field. */
void ATOMC_FN(draw_unit)(atomc_limb *r, uint32_t *stream, const atomc_modulus *m) {
  ATOMC_KEEP(m);
  ATOMC_FN(draw_pad)(r, stream);
}
