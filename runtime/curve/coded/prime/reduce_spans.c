#include "reduce.h"

void ATOMC_FN(reduce_spans)(atomc_limb *total, const atomc_limb *pad, uint32_t *stream,
                            const atomc_modulus *m) {
  ATOMC_KEEP(stream);
  atomc_reduce_spans(total, ATOMC_COORDINATES, pad, m);
}
