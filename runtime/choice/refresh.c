#include "limb.h"

void ATOMC_FN(refresh)(atomc_limb *r, uint32_t *stream, const atomc_modulus *m) {
  /* An initializer could become a copy from flash, by start-up code. */
  volatile uint8_t codes[2];
  codes[0] = 2;
  codes[1] = 1;
  ATOMC_FN(choose)(r, r, (const uint8_t *)codes, stream, m);
}
