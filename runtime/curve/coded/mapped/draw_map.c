#include "mapped.h"

void ATOMC_FN(draw_map)(atomc_limb *map, uint32_t *stream, const atomc_modulus *m) {
  atomc_limb *const u = ATOMC_AT(map, 3);
  ATOMC_FN(draw_unit)(u, stream, m);
  ATOMC_BELOW(sqr)(map, u, m);
  ATOMC_BELOW(mul)(ATOMC_AT(map, 1), map, u, m);
  ATOMC_BELOW(sqr)(ATOMC_AT(map, 2), map, m);
  ATOMC_BELOW(mul)(ATOMC_AT(map, 2), ATOMC_AT(map, 2), ATOMC_CURVE_A(m), m);
}
