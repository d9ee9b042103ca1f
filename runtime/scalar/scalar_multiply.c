#include "carry.h"
#include "scalar.h"

/* Read as a natural number, a negative a is too large by 256^a_size, which the last step mends. */
void ATOMC_FN(scalar_multiply)(atomc_limb *r, size_t size, const atomc_limb *a, size_t a_size,
                               const atomc_limb *b, size_t b_size) {
  const size_t limbs = size / ATOMC_LIMB_BYTES, a_limbs = a_size / ATOMC_LIMB_BYTES;
  for (size_t i = 0; i < limbs; i++)
    r[i] = atomc_opaque(0);
  for (size_t j = 0; j < b_size / ATOMC_LIMB_BYTES && j < limbs; j++) {
    const size_t count = a_limbs < limbs - j ? a_limbs : limbs - j;
    const atomc_limb factor = b[j];
    const atomc_limb *next = a;
    atomc_limb *sum = r + j, carry = 0;
    do {
      *sum = atomc_multiply_add(*next++, factor, *sum, &carry);
      sum++;
    } while (next != a + count);
    if (j + count < limbs)
      *sum = carry;
  }
  if (size > a_size)
    ATOMC_FN(scalar_add)(r + a_limbs, size - a_size, b, b_size,
                         ATOMC_FN(scalar_negative)(a, a_size), ATOMC_ALL_ONES);
}
