#include "coded.h"

/* The field's selections take two elements at a time, and need no sum of a table. */
void ATOMC_FN(negate_sum)(atomc_limb *r, const atomc_limb *table, size_t count) {
  (void)r;
  (void)table;
  (void)count;
}
