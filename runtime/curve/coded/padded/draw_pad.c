#include "coded.h"

/* An element other than zero: it is odd, and a bit shorter than the field's. Its lowest limb has
   room for a factor of add_multiple. */
void ATOMC_FN(draw_pad)(atomc_limb *pad, uint32_t *stream) {
  const size_t top = (ATOMC_FIELD_BITS - 1) / ATOMC_LIMB_BITS;
  uint32_t draw = 0;
  for (size_t i = 0; i <= top; i++) {
    draw = i % ATOMC_WORD_LIMBS == 0 ? ATOMC_FN(stream_next)(stream) : draw >> 8;
    pad[i] = (atomc_limb)draw;
  }
  for (size_t i = top + 1; i < ATOMC_BELOW_LIMBS; i++)
    pad[i] = atomc_opaque(0);
  pad[top] &= (atomc_limb)(((atomc_limb)1 << (ATOMC_FIELD_BITS - 1) % ATOMC_LIMB_BITS) - 1);
  pad[0] = (atomc_limb)(pad[0] >> 2 | 1);
}
