/* The two ways to shorten the coefficients of a product C, by adding a multiple of the polynomial
   M, which is zero at gamma. */
#ifndef AMNS_REDUCTION_H
#define AMNS_REDUCTION_H

#include "polynomial.h"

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
  AMNS_EACH(k) {
    amns_word sum;
    amns_zero(&sum);
    amns_add_low_row(&sum, u, ATOMC_FLASH_ADDRESS(amns_m_inverse), k);
    amns_copy(q + k, &sum);
  }
  AMNS_EACH(k) {
    amns_wide sum;
    amns_wide_copy(&sum, c + k);
    amns_add_row(&sum, q, ATOMC_FLASH_ADDRESS(amns_m), k);
    amns_high(u + k, &sum);
    amns_put(r, k, u + k);
  }
}

#endif

#endif
