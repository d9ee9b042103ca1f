#include "limb.h"
#include "random.h"

ATOMC_NOT_INLINED void ATOMC_FN(draw)(uint8_t *out, size_t length, atomc_random *source) {
  if (source->generator) {
    const unsigned status = (unsigned)source->generator(source->state, out, length);
    const unsigned spread = status | (0u - status);
    source->failure |= (unsigned)(atomc_opaque((uint8_t)(spread >> (8 * sizeof spread - 8))) >> 7);
  } else {
    source->failure = 1;
    ATOMC_FN(zeroize)(out, length);
  }
}
