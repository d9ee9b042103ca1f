#include "limb.h"

void ATOMC_FN(zeroize)(void *object, size_t bytes) {
  volatile uint8_t *next = (volatile uint8_t *)object;
  while (bytes-- > 0)
    *next++ = 0;
}
