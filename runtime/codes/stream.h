#ifndef ATOMC_STREAM_H
#define ATOMC_STREAM_H

#include "limb.h"

/* Doty-Humphrey's small chaotic generator, with shifts by whole bytes, which small chips do at no
   cost. Its outputs are never seen but through noise, so it need not be a cipher. */
ATOMC_INLINE uint32_t atomc_stream_step(uint32_t *stream) {
#if ATOMC_LIMB_BITS >= 32
  /* Else GCC ends a loop of these steps by a test of this counter, which is secret. */
  stream[3] = (uint32_t)atomc_opaque(stream[3]);
#endif
  const uint32_t out = stream[0] + stream[1] + stream[3]++;
  stream[0] = stream[1] ^ stream[1] >> 8;
  stream[1] = stream[2] + (stream[2] << 1);
  stream[2] = (stream[2] << 16 | stream[2] >> 16) + out;
  return out;
}

#endif
