#include "carry.h"
#include "scalar.h"

/* Only the least number stays negative. */
atomc_limb ATOMC_FN(logarithm_negate)(atomc_limb *r, const atomc_limb *a, size_t size) {
  const size_t last = size / ATOMC_LIMB_BYTES - 1;
  const atomc_limb top = a[last - 1];
  atomc_limb borrow = 0;
  for (size_t i = 0; i < last; i++)
    r[i] = atomc_sub_borrow(0, a[i], &borrow);
  r[last] = a[last] | atomc_top_bit(r[last - 1] & top);
  return ATOMC_ALL_ONES;
}
