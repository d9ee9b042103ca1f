/* Scalars: the multi-word integers from which a wrapper makes its exponents.

   A scalar is limbs in two's complement, least significant first. Its size is given in bytes, and
   is a multiple of 8, so it suits any limb. Limbs and masks are secret; sizes are public. No two
   arguments overlap. */
#ifndef ATOMC_SCALAR_H
#define ATOMC_SCALAR_H

#include "arith.h"

/* r = a big-endian natural number, of whose first byte only the bits of `keep` count. Returns a
   mask: whether that byte has another. */
atomc_limb ATOMC_FN(scalar_load)(atomc_limb *r, size_t size, const uint8_t *bytes, size_t length,
                                 size_t keep);

/* Writes the low `length` bytes of a, or zeros if the mask `error` is set. */
void ATOMC_FN(scalar_store)(uint8_t *bytes, size_t length, const atomc_limb *a, size_t size,
                            atomc_limb error);

/* r = a, extended or cut to r's size. */
void ATOMC_FN(scalar_copy)(atomc_limb *r, size_t size, const atomc_limb *a, size_t a_size);

/* r = r + (a & mask), or r - (a & mask) if the mask `subtract` is set. */
void ATOMC_FN(scalar_add)(atomc_limb *r, size_t size, const atomc_limb *a, size_t a_size,
                          atomc_limb mask, atomc_limb subtract);

/* A mask: whether a is negative. */
atomc_limb ATOMC_FN(scalar_negative)(const atomc_limb *a, size_t size);

/* r = a * b, where b is not negative or is as large as r. */
void ATOMC_FN(scalar_multiply)(atomc_limb *r, size_t size, const atomc_limb *a, size_t a_size,
                               const atomc_limb *b, size_t b_size);

/* a, r = a / m, a % m, rounding down, for any positive m. r has m's size. */
void ATOMC_FN(scalar_divide)(atomc_limb *a, size_t size, atomc_limb *r, const atomc_limb *m,
                             size_t m_size);

/* Returns a mask: whether a is coprime to the odd m, which is larger. If so r = 1 / a mod m. All
   have one size, and `scratch` has it twice. It overwrites a. */
atomc_limb ATOMC_FN(scalar_invert)(atomc_limb *r, atomc_limb *a, const atomc_limb *m,
                                   atomc_limb *scratch, size_t size);

#endif
