#include "gcd.h"
#include "scalar.h"

/* Montgomery's reduction. */
void ATOMC_FN(scalar_residue)(atomc_limb *r, size_t size, const atomc_limb *a, size_t length,
                              const atomc_limb *m, size_t m_size) {
  const size_t limbs = (length + ATOMC_LIMB_BYTES - 1) / ATOMC_LIMB_BYTES;
  const atomc_limb inverse = atomc_negated_inverse(a);
  for (size_t i = 0; i < size / ATOMC_LIMB_BYTES; i++)
    r[i] = atomc_opaque(0);
  for (size_t j = 0; j < m_size / ATOMC_LIMB_BYTES; j++) {
    atomc_limb carry = m[j];
    const atomc_limb digit = atomc_low_product((atomc_limb)(r[0] + carry), inverse);
    (void)atomc_multiply_add(digit, a[0], r[0], &carry);
    for (size_t i = 1; i < limbs; i++)
      r[i - 1] = atomc_multiply_add(digit, a[i], r[i], &carry);
    r[limbs - 1] = carry;
  }
}
