/* Scalars: the multi-word integers from which a wrapper makes its exponents.

   A scalar is limbs in two's complement, least significant first. Its size is given in bytes, and
   is a multiple of 8, so it suits any limb. Limbs and masks are secret; sizes are public. No two
   arguments overlap, unless that is said. */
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

/* As scalar_load, by whole limbs where the machine allows it, which shows less in a power trace. */
atomc_limb ATOMC_FN(scalar_load_words)(atomc_limb *r, size_t size, const uint8_t *bytes,
                                       size_t length, size_t keep);

/* r = a little-endian natural number, likewise by whole limbs. */
void ATOMC_FN(scalar_load_little)(atomc_limb *r, size_t size, const uint8_t *bytes, size_t length);

/* Writes the first 8 * out_length - spare bits of the bytes, or all if they have fewer, as a
   big-endian number. `spare` is below 8. */
void ATOMC_FN(scalar_leftmost)(uint8_t *out, size_t out_length, const uint8_t *bytes, size_t length,
                               size_t spare);

/* r = a with only its bits from the low place up to the high one, which is left out. A place is a
   byte and a bit of it. */
void ATOMC_FN(scalar_mask)(atomc_limb *r, size_t size, const atomc_limb *a, size_t a_size,
                           size_t low_byte, size_t low_bit, size_t high_byte, size_t high_bit);

/* r = 0, in a way that no compiler removes. */
void ATOMC_FN(clear_limbs)(atomc_limb *r, size_t size);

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

/* The same for a natural number a, by operations on whole limbs. Its masks show how many limbs m
   has, and no bit of a or of the results. `scratch` has a's size, twice m's, and 128 bytes. */
void ATOMC_FN(scalar_divide_words)(atomc_limb *a, size_t size, atomc_limb *r, const atomc_limb *m,
                                   size_t m_size, atomc_limb *scratch);

/* Returns a mask: whether the natural number a is coprime to the odd m. If so r = 1 / a mod m. All
   have one size, and `scratch` has it three times. It overwrites a. */
atomc_limb ATOMC_FN(scalar_invert)(atomc_limb *r, atomc_limb *a, const atomc_limb *m,
                                   atomc_limb *scratch, size_t size);

/* r = the natural number m over 256^m_size, modulo the odd a, which is below 256^length. r is at
   most a, and its size is at least that length, in whole limbs. */
void ATOMC_FN(scalar_residue)(atomc_limb *r, size_t size, const atomc_limb *a, size_t length,
                              const atomc_limb *m, size_t m_size);

/* A mask: whether the odd a, which is below 256^length, is coprime to the natural number m.
   `scratch` has three times a's size. */
atomc_limb ATOMC_FN(scalar_coprime)(const atomc_limb *a, size_t length, const atomc_limb *m,
                                    size_t m_size, atomc_limb *scratch);

/* r = a without its lowest `dropped` bytes, which are whole limbs and not all of it. */
void ATOMC_FN(scalar_upper)(atomc_limb *r, size_t size, const atomc_limb *a, size_t a_size,
                            size_t dropped);

/* r = a if the mask is set. Both have one size, and may be the same. */
void ATOMC_FN(scalar_cmov)(atomc_limb *r, const atomc_limb *a, atomc_limb mask, size_t size);

/* A logarithm stands for a power of a base. Its last limb is a mark, and the others are a scalar.
   The mark is 1 if the value is lost: it has wrapped, or is that of no power. Whatever is computed
   from a lost value is lost too. All have one size, and a result may be an operand. */
void ATOMC_FN(logarithm_set)(atomc_limb *r, atomc_limb value, atomc_limb lost, size_t size);
void ATOMC_FN(logarithm_copy)(atomc_limb *r, const atomc_limb *a, size_t size);
void ATOMC_FN(logarithm_add)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b, size_t size);

/* Returns a set mask, as invert does for a unit. */
atomc_limb ATOMC_FN(logarithm_negate)(atomc_limb *r, const atomc_limb *a, size_t size);

/* r = table[index], for a secret index. r is not in the table. */
void ATOMC_FN(logarithm_gather)(atomc_limb *r, const atomc_limb *table, size_t count, size_t index,
                                size_t size);

/* *differs = 0 if a is not lost and equals a shorter, big-endian natural number, and else 1. */
void ATOMC_FN(logarithm_compare)(uint8_t *differs, const atomc_limb *a, const uint8_t *bytes,
                                 size_t length, size_t size);

#endif
