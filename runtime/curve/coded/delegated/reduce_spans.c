#include "coded.h"

/* The field's selections give elements. */
void ATOMC_FN(reduce_spans)(atomc_limb *total, const atomc_limb *pad, uint32_t *stream,
                            const atomc_modulus *m) {
  (void)total;
  (void)pad;
  (void)stream;
  (void)m;
}
