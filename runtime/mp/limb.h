/* Constant-flow operations on one limb, and helpers that the arithmetic's files share. */
#ifndef ATOMC_LIMB_H
#define ATOMC_LIMB_H

#include "arith.h"
#include "multiplier.h"

/* Without optimization, inlining would only add up the helpers' frames. */
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define ATOMC_INLINE static inline __attribute__((__unused__, __always_inline__))
#elif defined(__GNUC__)
#define ATOMC_INLINE static inline __attribute__((__unused__))
#else
#define ATOMC_INLINE static inline
#endif

/* For a function that the audit finds by its name, or remembers the calls of. */
#if defined(__clang__)
#define ATOMC_NOT_INLINED __attribute__((__noinline__))
#elif defined(__GNUC__)
#define ATOMC_NOT_INLINED __attribute__((__noinline__, __noclone__))
#else
#define ATOMC_NOT_INLINED
#endif

/* For a function whose callers are proved from its contract. GCC would else let them keep values in
   registers that it happens not to change. */
#if !defined(__clang__) && defined(__GNUC__) && __GNUC__ >= 8
#define ATOMC_APART __attribute__((__noipa__))
#else
#define ATOMC_APART ATOMC_NOT_INLINED
#endif

/* For a pointer that such a function ignores. Clang would else let its callers pass anything. */
#ifdef __clang__
#define ATOMC_KEEP(pointer) __asm__ __volatile__("" : : "r"(pointer))
#else
#define ATOMC_KEEP(pointer) (void)(pointer)
#endif

#define ATOMC_ALL_ONES ((atomc_limb) ~(atomc_limb)0)
#define ATOMC_LIMB_BYTES (ATOMC_LIMB_BITS / 8)
#define ATOMC_TOP_BIT (ATOMC_LIMB_BITS - 1)

/* Hides a value from the optimizer, which could otherwise turn a mask into a branch, or a loop
   into a call of memcpy or memset. Clang on AVR has no register operand wider than 16 bits. */
ATOMC_INLINE atomc_limb atomc_opaque(atomc_limb x) {
#if defined(__GNUC__) && !(defined(__AVR__) && ATOMC_LIMB_BITS > 16)
  __asm__ __volatile__("" : "+r"(x));
  return x;
#else
  volatile atomc_limb hidden = x;
  return hidden;
#endif
}

/* The lowest bit of x as a mask. */
ATOMC_INLINE atomc_limb atomc_mask(atomc_limb x) {
  return atomc_opaque((atomc_limb)(0 - atomc_opaque(x & 1)));
}

/* r = a big-endian integer that is no longer than a number. */
void ATOMC_FN(load)(atomc_limb *r, const uint8_t *bytes, size_t length);

#endif
