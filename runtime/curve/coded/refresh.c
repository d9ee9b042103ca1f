#include "coded.h"

void ATOMC_FN(refresh)(atomc_limb *r, uint32_t *stream, const atomc_modulus *m) {
  uint8_t codes[2];
  atomc_set_code(codes, 2);
  atomc_set_code(codes + 1, 1);
  ATOMC_FN(choose)(r, r, codes, stream, m);
}
