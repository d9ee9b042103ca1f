#include "mapped.h"

/* For a core that has no kernel for it. */
void ATOMC_FN(add_four_to_entry)(atomc_limb *total, const atomc_limb *table, atomc_limb factor,
                                 const uint8_t *codes) {
  for (size_t i = 0; i < 4; i++, table += ATOMC_ENTRY)
    ATOMC_FN(add_to_entry)(total, table, factor, codes + i);
}
