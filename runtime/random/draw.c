#include "random.h"

#if defined(__clang__)
__attribute__((__noinline__))
#elif defined(__GNUC__)
__attribute__((__noinline__, __noclone__))
#endif
void ATOMC_FN(draw)(uint8_t *out, size_t length, atomc_random *source) {
  if (source->generator) {
    source->failure |= (unsigned)source->generator(source->state, out, length);
  } else {
    source->failure = 1;
    ATOMC_FN(zeroize)(out, length);
  }
}
