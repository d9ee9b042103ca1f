/* An element of the adapted modular number system is a polynomial modulo E = X^n - lambda, with n
   signed words as its coefficients. It stands for its value at gamma, divided by phi = 2^w unless
   AMNS_BARRETT_FORM. It is reduced if every coefficient is below rho, as a product always is.

   The compiler has checked the bounds: for operands within the system's headroom, every word and
   double word holds its true value, except where a comment says that it is only needed modulo its
   size. */
#ifndef AMNS_POLYNOMIAL_H
#define AMNS_POLYNOMIAL_H

#include "word.h"

#include "tables.h"

/* Unrolled, the tables become constants in the code, and a sparse one costs little. */
#if AMNS_NATIVE && AMNS_UNROLLING >= 1 && (defined(__clang__) || __GNUC__ >= 8) &&                 \
    defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define AMNS_INNER _Pragma("GCC unroll 96")
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif
#else
#define AMNS_INNER
#endif

#if AMNS_NATIVE && AMNS_UNROLLING == 2
#define AMNS_OUTER AMNS_INNER
#define AMNS_STEP ATOMC_INLINE
#else
#define AMNS_OUTER
#define AMNS_STEP AMNS_SHARED
#endif

#define AMNS_EACH(i) AMNS_OUTER for (size_t i = 0; i < AMNS_N; i++)
#define AMNS_EACH_TERM(i) AMNS_INNER for (size_t i = 0; i < AMNS_N; i++)

/* Coefficient k of A * B is the sum of a[i] times the entry AMNS_AT(k, i) of the diagonals of B:
   lambda * b[1], ..., lambda * b[n - 1], b[0], ..., b[n - 1]. */
#define AMNS_DIAGONALS (2 * AMNS_N - 1)
#define AMNS_AT(k, i) (AMNS_N - 1 + (k) - (i))

/* The elements in `amns_constants`. */
typedef enum { AMNS_ONE, AMNS_HALF, AMNS_INPUT_RADIX, AMNS_FORM } amns_constant_name;

AMNS_STEP void amns_load(amns_word *r, const atomc_limb *element) {
  AMNS_EACH(i) amns_get(r + i, element, i);
}

AMNS_STEP void amns_store(atomc_limb *element, const amns_word *a) {
  AMNS_EACH(i) amns_put(element, i, a + i);
}

/* Completes diagonals from their last n entries. */
AMNS_STEP void amns_wrap(amns_word *diagonals) {
  AMNS_EACH(i) if (i > 0) amns_times_lambda(diagonals + i - 1, diagonals + AMNS_AT(i, 0));
}

/* c = a * b mod E, for the diagonals of b. */
AMNS_STEP void amns_multiply(amns_wide *c, const amns_word *a, const amns_word *diagonals) {
  AMNS_EACH(k) {
    amns_wide sum;
    amns_wide_zero(&sum);
    AMNS_EACH_TERM(i) amns_add_product(&sum, a + i, diagonals + AMNS_AT(k, i));
    amns_wide_copy(c + k, &sum);
  }
}

/* sum += coefficient k of a times the polynomial whose diagonals are in the table. */
ATOMC_INLINE void amns_add_row(amns_wide *sum, const amns_word *a, ATOMC_FLASH(amns_digit) table,
                               size_t k) {
  AMNS_EACH_TERM(i) {
    amns_word entry;
    amns_look_up(&entry, table, AMNS_AT(k, i));
    amns_add_product(sum, a + i, &entry);
  }
}

/* The same modulo phi. */
ATOMC_INLINE void amns_add_low_row(amns_word *sum, const amns_word *a,
                                   ATOMC_FLASH(amns_digit) table, size_t k) {
  AMNS_EACH_TERM(i) {
    amns_word entry;
    amns_look_up(&entry, table, AMNS_AT(k, i));
    amns_add_low_product(sum, a + i, &entry);
  }
}

#endif
