#include "carry.h"
#include "scalar.h"

/* A sum has wrapped if its sign is that of neither term. */
void ATOMC_FN(logarithm_add)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b, size_t size) {
  const size_t last = size / ATOMC_LIMB_BYTES - 1;
  const atomc_limb top_a = a[last - 1], top_b = b[last - 1];
  atomc_limb carry = 0;
  for (size_t i = 0; i < last; i++)
    r[i] = atomc_add_carry(a[i], b[i], &carry);
  r[last] = a[last] | b[last] | atomc_top_bit((r[last - 1] ^ top_a) & (r[last - 1] ^ top_b));
}
