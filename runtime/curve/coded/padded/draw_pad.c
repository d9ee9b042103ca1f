#include "coded.h"
#include "stream.h"

#define ATOMC_BIT_IN_LIMB(bit) ((atomc_limb)((atomc_limb)1 << (bit) % ATOMC_LIMB_BITS))

/* An element other than zero. Any part of it that is not uniform would let as much of a coordinate
   show, so only two bits are fixed: a zero that keeps it below a prime, and a one. */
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
#if ATOMC_FIELD_BITS % ATOMC_LIMB_BITS != 0
  pad[top] &= (atomc_limb)(ATOMC_BIT_IN_LIMB(ATOMC_FIELD_BITS) - 1);
#endif
#if ATOMC_PAD_ZERO < ATOMC_FIELD_BITS
  pad[ATOMC_PAD_ZERO / ATOMC_LIMB_BITS] &= (atomc_limb)~ATOMC_BIT_IN_LIMB(ATOMC_PAD_ZERO);
#endif
  pad[ATOMC_PAD_ZERO / 2 / ATOMC_LIMB_BITS] |= ATOMC_BIT_IN_LIMB(ATOMC_PAD_ZERO / 2);
}
