#include "carry.h"
#include "scalar.h"

void ATOMC_FN(scalar_multiply)(atomc_limb *r, size_t size, const atomc_limb *a, size_t a_size,
                               const atomc_limb *b, size_t b_size) {
  const size_t limbs = size / ATOMC_LIMB_BYTES;
  const atomc_limb sign = ATOMC_FN(scalar_negative)(a, a_size);
  for (size_t i = 0; i < limbs; i++)
    r[i] = atomc_opaque(0);
  for (size_t j = 0; j < b_size / ATOMC_LIMB_BYTES; j++) {
    atomc_limb carry = 0;
    for (size_t i = 0; i + j < limbs; i++) {
      const atomc_limb limb = i < a_size / ATOMC_LIMB_BYTES ? a[i] : sign;
      r[i + j] = atomc_multiply_add(limb, b[j], r[i + j], &carry);
    }
  }
}
