#ifndef ATOMC_SEED_H
#define ATOMC_SEED_H

#include "coded.h"

/* A stream for a function that is given none. It is as fresh as the point. Whoever includes this
   declares stream_absorb as a callee, on any field. */
ATOMC_INLINE void atomc_seed_stream(uint32_t *stream, const atomc_limb *point) {
  /* A short coordinate would leave most bits of a draw at zero. */
  const int is_short = ATOMC_FIELD_BITS < 64;
  for (size_t i = 0; i < 4 * ATOMC_WORD_LIMBS; i++)
    ((volatile atomc_limb *)stream)[i] = ATOMC_FIELD_BITS < 64 ? 0 : point[i];
  if (is_short)
    ATOMC_FN(stream_absorb)(stream, point, sizeof *point * ATOMC_BODY);
}

#endif
