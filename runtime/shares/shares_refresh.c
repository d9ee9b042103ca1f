#include "shares.h"

void ATOMC_FN(shares_refresh)(atomc_limb *r, uint32_t *stream) {
  /* An initializer could become a copy from flash, by start-up code. */
  volatile uint8_t code;
  code = 2;
  ATOMC_FN(shares_blend)(r, r, r, 1, (const uint8_t *)&code, stream);
}
