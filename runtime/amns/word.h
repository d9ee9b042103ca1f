/* The signed words that are coefficients, and their double words, in two's complement. They are
   held in unsigned types, so that sums which are only needed modulo their size may wrap round. A
   mask is a digit. A result may be the same object as any operand, but for a sum of products. */
#ifndef AMNS_WORD_H
#define AMNS_WORD_H

#include "carry.h"
#include "flash.h"
#include "system.h"

#ifdef __GNUC__
#define AMNS_MAY_BE_UNUSED __attribute__((__unused__))
#define AMNS_SHARED static __attribute__((__unused__, __noinline__))
#else
#define AMNS_MAY_BE_UNUSED
#define AMNS_SHARED static
#endif

#if ATOMC_LIMB_BITS > AMNS_WORD_BITS
#define AMNS_DIGIT_BITS AMNS_WORD_BITS
typedef uint32_t amns_digit;
#else
#define AMNS_DIGIT_BITS ATOMC_LIMB_BITS
typedef atomc_limb amns_digit;
#endif

#if ATOMC_LIMB_BITS > AMNS_WORD_BITS ||                                                            \
    (ATOMC_LIMB_BITS == AMNS_WORD_BITS && !defined(ATOMC_NARROW_MULTIPLY) &&                       \
     (AMNS_WORD_BITS == 32 || defined(__SIZEOF_INT128__)))
#define AMNS_NATIVE 1
#include "word_native.h"
#else
#define AMNS_NATIVE 0
#include "word_limbs.h"
#endif

#endif
