#include "element_stream.h"

/* r = a unit that follows from the seed, for a prime n. */
void ATOMC_FN(hidden_unit)(atomc_limb *r, const atomc_limb *seed, const atomc_context *ctx) {
  atomc_element_stream stream;
  atomc_limb literal[ATOMC_LIMBS];
  atomc_open_element_stream(&stream, seed);
  atomc_next_element(r, &stream, ctx);
  ATOMC_FN(from_limb)(literal, 0, ctx);
  const atomc_limb zero = ATOMC_FN(equal)(r, literal, ctx);
  ATOMC_FN(from_limb)(literal, 1, ctx);
  ATOMC_FN(cmov)(r, literal, zero);
}
