#include "stream.h"

uint32_t ATOMC_FN(stream_next)(uint32_t *stream) {
  return atomc_stream_step(stream);
}
