#include "limb.h"

/* Returns a mask: whether the bytes are an element of the field as they stand, with no reduction.
 */
atomc_limb ATOMC_FN(read_coordinate)(atomc_limb *r, const uint8_t *bytes,
                                     const atomc_context *ctx) {
  atomc_limb buffer[ATOMC_BELOW_LIMBS];
  uint8_t *reduced = (uint8_t *)buffer;
  uint8_t difference = 0;
  ATOMC_BELOW(from_bytes)(r, bytes, ctx);
  ATOMC_BELOW(to_bytes)(reduced, r, 0, ctx);
  for (size_t i = 0; i < ATOMC_BYTES; i++)
    difference = (uint8_t)atomc_opaque(difference | (reduced[i] ^ bytes[i]));
  /* Only zero has a top bit that is clear, and set after a decrement. */
  return atomc_mask((uint8_t)(~difference & atomc_opaque((atomc_limb)(difference - 1))) >> 7);
}
