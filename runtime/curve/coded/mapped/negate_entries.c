#include "mapped.h"

/* As negate_sum. */
void ATOMC_FN(negate_entries)(atomc_limb *r, const atomc_limb *table, size_t count) {
  const uint8_t zero = 0;
  atomc_fill(r, ATOMC_ENTRY, ATOMC_ALL_ONES);
  for (; count != 0; count--, table += ATOMC_ENTRY)
    ATOMC_FN(add_to_entry)(r, table, 1, &zero);
  atomc_complement(r, ATOMC_ENTRY);
}
