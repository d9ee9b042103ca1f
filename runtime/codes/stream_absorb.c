#include "limb.h"

void ATOMC_FN(stream_absorb)(uint32_t *stream, const void *bytes, size_t length) {
  for (size_t i = 0; i < length; i++) {
    ((uint8_t *)stream)[i % 8] ^= ((const uint8_t *)bytes)[i];
    if (i % 8 == 7)
      ATOMC_FN(stream_next)(stream);
  }
  for (uint8_t round = 0; round < 12; round++)
    ATOMC_FN(stream_next)(stream);
  /* The counter may start anywhere. A known one would make each selection a new case to the audit.
   */
  stream[3] ^= stream[0];
}
