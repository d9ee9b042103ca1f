#include "blend.h"
#include "fresh.h"

void ATOMC_FN(blend)(atomc_limb *r, const atomc_limb *first, const atomc_limb *second, size_t count,
                     const uint8_t *codes, const atomc_limb *minus_sum, uint32_t *stream,
                     const atomc_modulus *m) {
  const uint8_t zero = 0;
  const uint32_t draw = ATOMC_FN(stream_next)(stream);
  atomc_limb total[ATOMC_LIMBS + 1];
  ATOMC_FN(clear)(total);
  total[ATOMC_LIMBS] = 0;
  ATOMC_FN(element_add_multiple)(total, ATOMC_SPREAD(m), (atomc_limb)(uint16_t)draw, &zero);
#if ATOMC_LIMB_BITS == 8
  ATOMC_FN(element_add_multiple)(total + 1, ATOMC_SPREAD(m), (atomc_limb)(draw >> 8), &zero);
#endif
  atomc_add_chosen(total, first, second, count, codes, minus_sum, ATOMC_FACTOR(draw));
  stream[0] ^= total[0];

  /* The top bit tells of the chosen entry's size, so it makes no mask. */
  const atomc_limb cover = ATOMC_FACTOR((uint32_t)total[0] << 16);
  const atomc_limb factor = (atomc_limb)(cover + atomc_top_bit(total[ATOMC_LIMBS - 1]));
  ATOMC_FN(element_add_multiple)(total, ATOMC_EXCESS(m), cover, &zero);
  ATOMC_FN(clear)(r);
  ATOMC_FN(element_add_multiple)(r, ATOMC_EXCESS(m), factor, &zero);
  ATOMC_FN(sub_limbs)(r, total, r, ATOMC_ALL_ONES);
}
