#include "limb.h"

void ATOMC_FN(draw_scale)(uint32_t *scale, uint32_t *stream) {
  *scale = ATOMC_FN(stream_next)(stream);
}
