#include "carry.h"
#include "scalar.h"

/* Adds the limbs from a up to its end, times a factor, and returns the carry. Inlined, it would
   keep its pointers on the stack. */
static ATOMC_NOT_INLINED atomc_limb atomc_add_row(atomc_limb *sum, const atomc_limb *a,
                                                  const atomc_limb *end, atomc_limb factor) {
  atomc_limb carry = 0;
  do {
    *sum = atomc_multiply_add(*a++, factor, *sum, &carry);
    sum++;
  } while (a != end);
  return carry;
}

/* Read as a natural number, a negative a is too large by 256^a_size, which the last step mends. */
void ATOMC_FN(scalar_multiply)(atomc_limb *r, size_t size, const atomc_limb *a, size_t a_size,
                               const atomc_limb *b, size_t b_size) {
  const size_t limbs = size / ATOMC_LIMB_BYTES, a_limbs = a_size / ATOMC_LIMB_BYTES;
  for (size_t i = 0; i < limbs; i++)
    r[i] = atomc_opaque(0);
  for (size_t j = 0; j < b_size / ATOMC_LIMB_BYTES && j < limbs; j++) {
    const size_t count = a_limbs < limbs - j ? a_limbs : limbs - j;
    const atomc_limb carry = atomc_add_row(r + j, a, a + count, b[j]);
    if (j + count < limbs)
      r[j + count] = carry;
  }
  if (size > a_size)
    ATOMC_FN(scalar_add)(r + a_limbs, size - a_size, b, b_size,
                         ATOMC_FN(scalar_negative)(a, a_size), ATOMC_ALL_ONES);
}
