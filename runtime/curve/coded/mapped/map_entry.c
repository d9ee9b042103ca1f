#include "mapped.h"

/* Products of the map with a whole table of public numbers would show it in one trace. So each
   point is under a pad of its own while it is multiplied. */
void ATOMC_FN(map_entry)(atomc_limb *r, const atomc_limb *a, const atomc_limb *map,
                         uint32_t *stream, const atomc_modulus *m) {
  atomc_limb pad[ATOMC_BELOW_LIMBS];
  atomc_limb excess[ATOMC_BELOW_LIMBS];
  ATOMC_FN(draw_unit)(pad, stream, m);
  for (size_t i = 0; i < 2; i++, r += ATOMC_SPAN) {
    ATOMC_BELOW(add)(r, ATOMC_AT(a, i), pad, m);
    ATOMC_BELOW(mul)(r, r, ATOMC_AT(map, i), m);
    ATOMC_BELOW(mul)(excess, pad, ATOMC_AT(map, i), m);
    ATOMC_BELOW(sub)(r, r, excess, m);
    r[ATOMC_BELOW_LIMBS] = 0;
  }
}
