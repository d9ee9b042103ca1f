#include "shift.h"

/* If t is 1, the reduction is the other one than the elements' own, which leaves a factor of phi or
   its inverse. Both multiply a word of C by a constant, take a word of that as Q, add Q * M to C
   and keep a word, so one sequence serves for either, and a mask chooses the words. */
void ATOMC_FN(mul_masked)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b, atomc_limb s,
                          atomc_limb t, const atomc_modulus *m) {
  const amns_digit montgomery = (amns_digit)atomc_mask(t ^ !AMNS_BARRETT_FORM);
  amns_wide c[AMNS_N];
  amns_wide estimate[AMNS_N];
  amns_word q[AMNS_N];
  amns_word factor[AMNS_DIAGONALS];
  amns_word other;
  (void)m;
  amns_multiply_shifted(c, a, b, s);

  AMNS_OUTER for (size_t i = 0; i < AMNS_DIAGONALS; i++) {
    amns_look_up(factor + i, ATOMC_FLASH_ADDRESS(amns_v), i);
    amns_look_up(&other, ATOMC_FLASH_ADDRESS(amns_m_inverse), i);
    amns_move_if(factor + i, &other, montgomery);
  }
  AMNS_EACH(k) {
    AMNS_ROUND(q + k, c + k, AMNS_FIRST_SHIFT);
    amns_low(&other, c + k);
    amns_move_if(q + k, &other, montgomery);
  }
  amns_multiply(estimate, q, factor);
  AMNS_EACH(k) {
    AMNS_ROUND(q + k, estimate + k, AMNS_SECOND_SHIFT);
    amns_low(&other, estimate + k);
    amns_move_if(q + k, &other, montgomery);
  }
  AMNS_EACH(k) {
    amns_word kept;
    amns_add_row(c + k, q, ATOMC_FLASH_ADDRESS(amns_m), k);
    amns_low(&kept, c + k);
    amns_high(&other, c + k);
    amns_move_if(&kept, &other, montgomery);
    amns_put(r, k, &kept);
  }
}
