#include "limb.h"
#include "random.h"

ATOMC_NOT_INLINED void ATOMC_FN(draw)(uint8_t *out, size_t length, atomc_random *source) {
  if (source->generator) {
    source->failure |= (unsigned)source->generator(source->state, out, length);
  } else {
    source->failure = 1;
    ATOMC_FN(zeroize)(out, length);
  }
}
