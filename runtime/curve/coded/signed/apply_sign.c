#include "coded.h"

/* Negates the padded point for the second of the codes, and changes its pad, so that the result is
   equal to neither candidate. A coordinate x + pad that changes its sign is blended with
   (n + 2 * pad) - (x + pad). The pad is as place_pad gives it. All of it is modulo the size of a
   span. */
void ATOMC_FN(apply_sign)(atomc_limb *total, atomc_limb *pad, const uint8_t *signs,
                          uint32_t *stream, const atomc_modulus *m) {
  enum { top = ATOMC_BELOW_LIMBS };
  const uint8_t zero = 0;
  atomc_limb both[ATOMC_SPAN];
  atomc_limb shift[ATOMC_SPAN];
  atomc_limb plus[ATOMC_SPAN];
  atomc_limb minus[ATOMC_SPAN];
  ATOMC_FN(place_pad)(shift, pad, m);
  const atomc_limb doubled = ATOMC_FN(add_limbs)(both, shift, shift, ATOMC_ALL_ONES);
  const atomc_limb carry = ATOMC_FN(add_limbs)(both, both, m->n, ATOMC_ALL_ONES);
  both[top] = (atomc_limb)(2 * shift[top] - doubled - carry);
  ATOMC_FN(draw_pad)(pad, stream);
  ATOMC_FN(place_pad)(plus, pad, m);
  const atomc_limb lower = ATOMC_FN(sub_limbs)(shift, plus, shift, ATOMC_ALL_ONES);
  shift[top] = (atomc_limb)(plus[top] - shift[top] + lower);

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
    ATOMC_BELOW(copy)(minus, both);
    minus[top] = both[top];
    atomc_complement(minus, ATOMC_SPAN);
    /* The sum is odd, so this turns its complement into its negative. */
    minus[0] |= 1;
    ATOMC_FN(add_to_span)(x, minus, (atomc_limb)(s + 1), &zero);
  }
}
