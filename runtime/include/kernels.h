/* The kernels: all the code that touches the limbs of a secret number in arithmetic. Each has a
   portable C form, which a target may replace with assembly for one operand size.

   The including file defines ATOMC_LIMB_BITS (8, 16, 32 or 64), ATOMC_LIMBS, ATOMC_INVERSE_LIMBS
   and ATOMC_FN(name), which gives a function its symbol.

   A number is ATOMC_LIMBS limbs, least significant first. R is 2^(ATOMC_LIMB_BITS * ATOMC_LIMBS).
   The modulus n is odd and may be any size from 1 up to R - 1. A mask is all ones or zero. Every
   limb, mask and index is secret; pointers and counts are public. A result may be the same array
   as any operand. */
#ifndef ATOMC_KERNELS_H
#define ATOMC_KERNELS_H

#include <stddef.h>
#include <stdint.h>

/* Clang's branches on AVR do not survive the linker's shortening of calls, which spares only this
   section. */
#if defined(__AVR__) && defined(__clang__)
#pragma clang section text = ".jumptables"
#endif

#if ATOMC_LIMB_BITS == 8
typedef uint8_t atomc_limb;
#elif ATOMC_LIMB_BITS == 16
typedef uint16_t atomc_limb;
#elif ATOMC_LIMB_BITS == 32
typedef uint32_t atomc_limb;
#else
typedef uint64_t atomc_limb;
#endif

typedef struct {
  atomc_limb n[ATOMC_LIMBS];
  /* The low limbs of -1/n mod R. */
  atomc_limb inverse[ATOMC_INVERSE_LIMBS];
  /* Public: the optional instructions that this CPU has. */
  atomc_limb features;
#ifdef ATOMC_EXTRA_LIMBS
  /* What another arithmetic derives from n. */
  atomc_limb extra[ATOMC_EXTRA_LIMBS];
#endif
} atomc_modulus;

/* r = a * b / R mod n, below n. a is any number, and b is at most n. */
void ATOMC_FN(mul)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b, const atomc_modulus *m);

/* r = a * a / R, a + b, a - b and a / 2 modulo n. Operands and results are below n. */
void ATOMC_FN(sqr)(atomc_limb *r, const atomc_limb *a, const atomc_modulus *m);
void ATOMC_FN(add)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b, const atomc_modulus *m);
void ATOMC_FN(sub)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b, const atomc_modulus *m);
void ATOMC_FN(half)(atomc_limb *r, const atomc_limb *a, const atomc_modulus *m);

/* r = a. */
void ATOMC_FN(copy)(atomc_limb *r, const atomc_limb *a);
/* r = a if the mask is set. */
void ATOMC_FN(cmov)(atomc_limb *r, const atomc_limb *a, atomc_limb mask);
/* Exchanges a and b if the mask is set. */
void ATOMC_FN(cswap)(atomc_limb *a, atomc_limb *b, atomc_limb mask);
/* r = the number at `index` of `count` consecutive ones, all of which are read. count is at least
   1 and index is below it. r is outside the table. Only the features of m matter. */
void ATOMC_FN(gather)(atomc_limb *r, const atomc_limb *table, size_t count, size_t index,
                      const atomc_modulus *m);

/* r = a + (b & mask) and r = a - (b & mask) modulo R. They return the carry or borrow as a mask. */
atomc_limb ATOMC_FN(add_limbs)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                               atomc_limb mask);
atomc_limb ATOMC_FN(sub_limbs)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b,
                               atomc_limb mask);
/* Shifts r right by one bit, with the mask `top` as its new top bit. Returns the bit shifted out
   as a mask. */
atomc_limb ATOMC_FN(shift_right)(atomc_limb *r, atomc_limb top);
/* A mask: whether a is zero. */
atomc_limb ATOMC_FN(is_zero)(const atomc_limb *a);

#endif
