#include "byte_limbs.h"
#include "scalar.h"

atomc_limb ATOMC_FN(scalar_load_words)(atomc_limb *r, size_t size, const uint8_t *bytes,
                                       size_t length, size_t keep) {
  for (size_t i = 0; i < size / ATOMC_LIMB_BYTES; i++)
    r[i] = atomc_opaque(atomc_read_limb(bytes, length, i * ATOMC_LIMB_BYTES));
  atomc_limb excess = (uint8_t)~keep;
  for (size_t at = (length - 1) % ATOMC_LIMB_BYTES; at > 0; at--)
    excess = atomc_opaque((atomc_limb)(1u * excess << 4 << 4));
  excess &= r[(length - 1) / ATOMC_LIMB_BYTES];
  r[(length - 1) / ATOMC_LIMB_BYTES] ^= excess;
  return (atomc_limb)~atomc_limb_is_zero(excess);
}
