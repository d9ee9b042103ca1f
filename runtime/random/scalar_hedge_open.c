#include "random.h"

void ATOMC_FN(scalar_hedge_open)(uint32_t *chain, const uint8_t *fresh, const uint8_t *label) {
  for (size_t i = 0; i < 12; i++) {
    const uint8_t *bytes = i < 8 ? fresh + 4 * i : label + 4 * (i - 8);
    ((volatile uint32_t *)chain)[i] =
        bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
  }
  ATOMC_FN(hedge_step)(chain);
}
