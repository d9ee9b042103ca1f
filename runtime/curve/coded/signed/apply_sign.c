#include "coded.h"

/* Negates the padded point for the second of the codes, and changes its pad, so that the result is
   equal to neither candidate. A coordinate x + pad that changes its sign is blended with
   (n + 2 * pad) - (x + pad). All of it is modulo the size of a span. */
void ATOMC_FN(apply_sign)(atomc_limb *total, atomc_limb *pad, const uint8_t *signs,
                          uint32_t *stream, const atomc_modulus *m) {
  enum { top = ATOMC_BELOW_LIMBS };
  const uint8_t zero = 0;
  atomc_limb both[ATOMC_SPAN];
  atomc_limb shift[ATOMC_SPAN];
  atomc_limb plus[ATOMC_SPAN];
  atomc_limb minus[ATOMC_SPAN];
  ATOMC_FN(add_limbs)(both, pad, pad, ATOMC_ALL_ONES);
  both[top] = ATOMC_FN(add_limbs)(both, both, m->n, ATOMC_ALL_ONES) & 1;
  ATOMC_BELOW(copy)(shift, pad);
  ATOMC_FN(draw_pad)(pad, stream);
  shift[top] = ATOMC_FN(sub_limbs)(shift, pad, shift, ATOMC_ALL_ONES);

  unsigned negated = ATOMC_NEGATED;
  for (atomc_limb *x = total; x != total + ATOMC_BODY; x += ATOMC_SPAN, negated >>= 1) {
    if (!(negated & 1)) {
      ATOMC_FN(add_to_span)(x, shift, 1, &zero);
      continue;
    }
    const atomc_limb s = ATOMC_FACTOR(ATOMC_FN(stream_next)(stream));
    ATOMC_BELOW(copy)(plus, x);
    plus[top] = x[top];
    const atomc_limb borrow = ATOMC_FN(sub_limbs)(minus, both, plus, ATOMC_ALL_ONES);
    minus[top] = (atomc_limb)(both[top] - plus[top] + borrow);
    ATOMC_BELOW(copy)(x, shift);
    x[top] = shift[top];
    ATOMC_FN(add_to_span)(x, plus, s, signs);
    ATOMC_FN(add_to_span)(x, minus, s, signs + 1);
    for (size_t i = 0; i != ATOMC_SPAN; i++)
      minus[i] = (atomc_limb)~both[i];
    /* The sum is odd, so this turns its complement into its negative. */
    minus[0] |= 1;
    ATOMC_FN(add_to_span)(x, minus, (atomc_limb)(s + 1), &zero);
  }
}
