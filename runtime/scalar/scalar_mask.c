#include "limb.h"
#include "scalar.h"

/* The bits of limb i that lie below this bit of this byte. */
static atomc_limb atomc_bits_below(size_t byte, size_t bit, size_t i) {
  if (i != byte / ATOMC_LIMB_BYTES)
    return i < byte / ATOMC_LIMB_BYTES ? ATOMC_ALL_ONES : 0;
  atomc_limb ones = 0;
  for (size_t count = 8 * (byte % ATOMC_LIMB_BYTES) + bit; count > 0; count--)
    ones = atomc_opaque((atomc_limb)(ones + ones + 1));
  return ones;
}

void ATOMC_FN(scalar_mask)(atomc_limb *r, size_t size, const atomc_limb *a, size_t a_size,
                           size_t low_byte, size_t low_bit, size_t high_byte, size_t high_bit) {
  const atomc_limb sign = ATOMC_FN(scalar_negative)(a, a_size);
  for (size_t i = 0; i < size / ATOMC_LIMB_BYTES; i++) {
    const atomc_limb kept = atomc_bits_below(high_byte, high_bit, i) &
                            (atomc_limb)~atomc_bits_below(low_byte, low_bit, i);
    r[i] = atomc_opaque(kept) & (i < a_size / ATOMC_LIMB_BYTES ? a[i] : sign);
  }
}
