#include "gcd.h"
#include "scalar.h"

/* Montgomery's reduction leaves m over a power of two modulo a, which has the same factors in
   common with a. The residue never exceeds a. */
atomc_limb ATOMC_FN(scalar_coprime)(const atomc_limb *a, size_t length, const atomc_limb *m,
                                    size_t m_size, atomc_limb *scratch) {
  const size_t limbs = (length + ATOMC_LIMB_BYTES - 1) / ATOMC_LIMB_BYTES;
  const atomc_limb inverse = atomc_negated_inverse(a[0]);
  atomc_limb *odd = scratch + limbs;
  atomc_limb *residue = scratch + ATOMC_TIMES(limbs, 2);
  for (size_t i = 0; i < limbs; i++) {
    odd[i] = atomc_opaque(a[i]);
    residue[i] = atomc_opaque(0);
  }
  for (size_t j = 0; j < m_size / ATOMC_LIMB_BYTES; j++) {
    atomc_limb carry = m[j];
    const atomc_limb digit = atomc_low_product((atomc_limb)(residue[0] + carry), inverse);
    (void)atomc_multiply_add(digit, a[0], residue[0], &carry);
    for (size_t i = 1; i < limbs; i++)
      residue[i - 1] = atomc_multiply_add(digit, a[i], residue[i], &carry);
    residue[limbs - 1] = carry;
  }
  return ATOMC_FN(gcd)(odd, residue, scratch, limbs, length);
}
