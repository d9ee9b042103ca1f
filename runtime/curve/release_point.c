#include "limb.h"

/* Returns a mask: whether the bytes of a result are a point of the curve. If not, or if the
   mask `error` is set, it zeroes them.
   A fault nearly always moves a point to another curve, where the scalar may be easy to find
   (Biehl, Meyer and Mueller). The bytes themselves are tested, so the last conversions are covered
   too. */
atomc_limb ATOMC_FN(release_point)(uint8_t *bytes, atomc_limb error, const atomc_context *ctx) {
  atomc_limb affine[2 * ATOMC_BELOW_LIMBS];
  volatile uint8_t *const released = bytes;
  /* Masking rewrites every byte, so a checksum tells whether a fault has changed one after the
   * test. */
  uint8_t sum = 0;
  for (size_t i = 0; i < 2 * ATOMC_BYTES; i++)
    sum ^= released[i];
  const atomc_limb valid = atomc_opaque(
      ATOMC_FN(decode_point)(affine, affine + ATOMC_BELOW_LIMBS, bytes, ctx) & (atomc_limb)~error);
  for (size_t i = 0; i < 2 * ATOMC_BYTES; i++)
    released[i] = (uint8_t)(released[i] & valid);
  for (size_t i = 0; i < 2 * ATOMC_BYTES; i++)
    sum ^= released[i];
  return valid & atomc_mask((uint8_t)(~sum & atomc_opaque((atomc_limb)(sum - 1))) >> 7);
}
