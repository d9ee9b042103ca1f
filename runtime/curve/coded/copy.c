#include "coded.h"

void ATOMC_FN(copy)(atomc_limb *r, const atomc_limb *a) {
  for (size_t i = 0; i < ATOMC_BODY; i += ATOMC_SPAN)
    ATOMC_BELOW(copy)(r + i, a + i);
  ATOMC_FN(seal)(r, a, 0);
}
