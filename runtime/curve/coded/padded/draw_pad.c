#include "coded.h"
#include "stream.h"

/* An element other than zero: it is odd, and a bit shorter than the field's. Its lowest limb has
   room for a factor of add_multiple. */
void ATOMC_FN(draw_pad)(atomc_limb *pad, uint32_t *stream) {
  const size_t top = (ATOMC_FIELD_BITS - 1) / ATOMC_LIMB_BITS;
  /* A copy can stay in registers. */
  uint32_t state[4] = {stream[0], stream[1], stream[2], stream[3]};
  uint32_t draw = 0;
  for (size_t i = 0; i <= top; i++) {
    draw = i % ATOMC_WORD_LIMBS == 0 ? atomc_stream_step(state) : draw >> 8;
    pad[i] = (atomc_limb)draw;
  }
  stream[0] = state[0];
  stream[1] = state[1];
  stream[2] = state[2];
  stream[3] = state[3];
  for (size_t i = top + 1; i < ATOMC_BELOW_LIMBS; i++)
    pad[i] = atomc_opaque(0);
  pad[top] &= (atomc_limb)(((atomc_limb)1 << (ATOMC_FIELD_BITS - 1) % ATOMC_LIMB_BITS) - 1);
  pad[0] = (atomc_limb)(pad[0] >> 2 | 1);
}
