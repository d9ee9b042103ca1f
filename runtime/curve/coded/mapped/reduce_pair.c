#include "reduce.h"

void ATOMC_FN(reduce_pair)(atomc_limb *total, const atomc_limb *pad, const atomc_modulus *m) {
  atomc_reduce_spans(total, 2, pad, m);
}
