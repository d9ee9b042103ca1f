#include "mapped.h"

void ATOMC_FN(copy_sum)(atomc_limb *r, const atomc_limb *a, const atomc_limb *map) {
  ATOMC_KEEP(map);
  for (size_t i = 0; i < 3; i++)
    ATOMC_BELOW(copy)(ATOMC_AT(r, i), ATOMC_AT(a, i));
}
