/* Elements that only one who knows the seed can predict. The seed is an element as it is held, so
   two forms of one residue give different ones. */
#ifndef ATOMC_ELEMENT_STREAM_H
#define ATOMC_ELEMENT_STREAM_H

#include "limb.h"

typedef struct {
  uint32_t state[4];
  /* At least ATOMC_BYTES bytes. */
  uint32_t words[(ATOMC_BYTES + 3) / 4];
} atomc_element_stream;

ATOMC_INLINE void atomc_open_element_stream(atomc_element_stream *stream, const atomc_limb *seed) {
  for (size_t i = 0; i < 4; i++)
    ((volatile uint32_t *)stream->state)[i] = 0;
  ATOMC_FN(stream_absorb)(stream->state, seed, sizeof *seed * ATOMC_LIMBS);
}

ATOMC_INLINE void atomc_next_element(atomc_limb *r, atomc_element_stream *stream,
                                     const atomc_context *ctx) {
  for (size_t i = 0; i < sizeof stream->words / 4; i++)
    stream->words[i] = ATOMC_FN(stream_next)(stream->state);
  ATOMC_FN(from_bytes)(r, (const uint8_t *)stream->words, ctx);
}

#endif
