#include "carry.h"
#include "scalar.h"

atomc_limb ATOMC_FN(scalar_negative)(const atomc_limb *a, size_t size) {
  return atomc_mask(atomc_top_bit(a[size / ATOMC_LIMB_BYTES - 1]));
}
