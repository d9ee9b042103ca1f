#include "carry.h"
#include "scalar.h"

void ATOMC_FN(logarithm_gather)(atomc_limb *r, const atomc_limb *table, size_t count, size_t index,
                                size_t size) {
  ATOMC_FN(logarithm_copy)(r, table, size);
  for (size_t entry = 1; entry < count; entry++) {
    /* An index may be wider than a limb. */
    size_t difference = entry ^ index;
    atomc_limb folded = 0;
    for (size_t byte = 0; byte < sizeof difference; byte++, difference >>= 8)
      folded |= (uint8_t)difference;
    table += size / ATOMC_LIMB_BYTES;
    ATOMC_FN(scalar_cmov)(r, table, atomc_limb_is_zero(folded), size);
  }
}
