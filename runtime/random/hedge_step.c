#include "random.h"

void ATOMC_FN(hedge_step)(uint32_t *chain) {
  uint32_t block[16];
  ATOMC_FN(chacha_block)(block, chain);
  for (uint8_t i = 0; i < 12; i++)
    ((volatile uint32_t *)chain)[i] = i < 8 ? block[i] : 0;
}
