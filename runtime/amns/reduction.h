/* The two ways to shorten the coefficients of a product C, by adding a multiple of the polynomial
   M, which is zero at gamma. */
#ifndef AMNS_REDUCTION_H
#define AMNS_REDUCTION_H

#include "polynomial.h"

#if AMNS_FRESH

/* Under --protect power, each reduction adds a further Z * M, since its result would otherwise
   hardly depend on the operands' forms. The coefficients of Z are -1, 0 or 1, so the result is
   below 3 * rho. This makes coefficient k from two bits. The first is never 0, and so Z is not.

   The lowest bits of a square repeat, and are left out. */
AMNS_STEP void amns_small_factor(amns_word *z, size_t k, atomc_limb bits) {
  amns_word other;
  bits = atomc_opaque(bits >> 4);
  amns_fill(z, atomc_mask(bits));
  amns_fill(&other, atomc_mask(k == 0 ? (atomc_limb)~bits : atomc_opaque(bits >> 1)));
  amns_sub(z, z, &other);
}

#endif

#if AMNS_BARRETT_FORM

/* Plantard's Barrett-like reduction, with rounding to nearest. Q is about -C / M. The result fits a
   word, so Q is only needed modulo phi, and U * V modulo its square. */
AMNS_STEP void amns_reduce(atomc_limb *r, const amns_wide *c) {
  amns_word u[AMNS_N];
  amns_word q[AMNS_N];
  AMNS_EACH(k) AMNS_ROUND(u + k, c + k, AMNS_FIRST_SHIFT);
  AMNS_EACH(k) {
    amns_wide sum;
    amns_wide_zero(&sum);
    amns_add_row(&sum, u, ATOMC_FLASH_ADDRESS(amns_v), k);
    AMNS_ROUND(q + k, &sum, AMNS_SECOND_SHIFT);
#if AMNS_FRESH
    amns_word z;
    amns_low(&z, c + k);
    amns_small_factor(&z, k, amns_first_digit(&z));
    amns_add(q + k, q + k, &z);
#endif
  }
  AMNS_EACH(k) {
    amns_word sum;
    amns_low(&sum, c + k);
    amns_add_low_row(&sum, q, ATOMC_FLASH_ADDRESS(amns_m), k);
    amns_put(r, k, &sum);
  }
}

#else

/* Negre and Plantard's Montgomery-like reduction. Q = -C / M modulo phi, so phi divides C + Q * M.
 */
AMNS_STEP void amns_reduce(atomc_limb *r, const amns_wide *c) {
  amns_word u[AMNS_N];
  amns_word q[AMNS_N];
  AMNS_EACH(k) amns_low(u + k, c + k);
#if AMNS_FRESH
  amns_word z[AMNS_N];
  AMNS_EACH(k) amns_small_factor(z + k, k, amns_first_digit(u + k));
#endif
  AMNS_EACH(k) {
    amns_word sum;
    amns_zero(&sum);
    amns_add_low_row(&sum, u, ATOMC_FLASH_ADDRESS(amns_m_inverse), k);
    amns_copy(q + k, &sum);
  }
  AMNS_EACH(k) {
    amns_wide sum;
    amns_wide_copy(&sum, c + k);
#if AMNS_FRESH
    amns_zero(u + k);
    amns_add_low_row(u + k, z, ATOMC_FLASH_ADDRESS(amns_m), k);
    amns_add_high(&sum, u + k);
#endif
    amns_add_row(&sum, q, ATOMC_FLASH_ADDRESS(amns_m), k);
    amns_high(u + k, &sum);
    amns_put(r, k, u + k);
  }
}

#endif

#endif
