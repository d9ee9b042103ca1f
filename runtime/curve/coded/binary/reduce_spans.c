#include "coded.h"

/* Makes each span the field's sum of its coordinate and the pad. */
void ATOMC_FN(reduce_spans)(atomc_limb *total, const atomc_limb *pad, uint32_t *stream,
                            const atomc_modulus *m) {
  (void)m;
  for (size_t i = 0; i < ATOMC_BODY; i += ATOMC_SPAN)
    ATOMC_FN(drop_carries)(total + i, pad, stream);
}
