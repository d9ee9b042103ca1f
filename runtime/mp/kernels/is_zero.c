#include "carry.h"

atomc_limb ATOMC_FN(is_zero)(const atomc_limb *a) {
  atomc_limb any = 0;
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    any |= a[i];
  return atomc_limb_is_zero(any);
}
