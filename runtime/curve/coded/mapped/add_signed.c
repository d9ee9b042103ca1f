#include "coded.h"

/* Of spans, where `covered` is y + noise: adds y to the total for the first code, and n - y for the
   second. As apply_sign does, it blends `covered` with (n + 2 * noise) - covered. */
void ATOMC_FN(add_signed)(atomc_limb *total, const atomc_limb *covered, const atomc_limb *noise,
                          const uint8_t *signs, uint32_t *stream, const atomc_modulus *m) {
  enum { top = ATOMC_BELOW_LIMBS };
  const uint8_t zero = 0;
  const atomc_limb s = ATOMC_FACTOR(ATOMC_FN(stream_next)(stream));
  atomc_limb both[ATOMC_SPAN];
  atomc_limb minus[ATOMC_SPAN];
  ATOMC_BELOW(copy)(both, m->n);
  both[top] = 0;
  ATOMC_FN(add_to_span)(both, noise, 2, &zero);
  const atomc_limb lower = ATOMC_FN(sub_limbs)(total, total, noise, ATOMC_ALL_ONES);
  total[top] = (atomc_limb)(total[top] - noise[top] + lower);
  const atomc_limb borrow = ATOMC_FN(sub_limbs)(minus, both, covered, ATOMC_ALL_ONES);
  minus[top] = (atomc_limb)(both[top] - covered[top] + borrow);
  ATOMC_FN(add_to_span)(total, covered, s, signs);
  ATOMC_FN(add_to_span)(total, minus, s, signs + 1);
  atomc_complement(both, ATOMC_SPAN);
  /* It was odd, so this turns its complement into its negative. */
  both[0] |= 1;
  ATOMC_FN(add_to_span)(total, both, (atomc_limb)(s + 1), &zero);
}
