/* What the machine's multiplier may be trusted with. Where it has no instruction for a product, the
   compiler calls a routine that branches on the operands. So a machine that is not listed here
   multiplies by masked additions, which are slow but safe anywhere. */
#ifndef ATOMC_MULTIPLIER_H
#define ATOMC_MULTIPLIER_H

#include <stddef.h>

/* Arm's multipliers before Armv6 end early on small operands. */
#ifndef ATOMC_MULTIPLIER
#if defined(__x86_64__) || defined(__i386__) || defined(__aarch64__) ||                            \
    (defined(__ARM_ARCH) && __ARM_ARCH >= 6) || defined(__riscv_mul) || defined(__riscv_zmmul) ||  \
    defined(__AVR_HAVE_MUL__) || defined(__powerpc64__) || defined(__s390x__) ||                   \
    defined(__loongarch64) || defined(__wasm__) || defined(_M_X64) || defined(_M_ARM64)
#define ATOMC_MULTIPLIER 1
#else
#define ATOMC_MULTIPLIER 0
#endif
#endif

/* With this macro no product has more than 32 bits. A wider one is a library call on AVR and in
   Thumb-1 code, and an instruction of variable time on Armv7-M. */
#if !defined(ATOMC_NARROW_MULTIPLY) &&                                                             \
    (!ATOMC_MULTIPLIER || defined(__AVR__) || (defined(__thumb__) && !defined(__thumb2__)) ||      \
     defined(__ARM_ARCH_7M__) || defined(__ARM_ARCH_8M_BASE__) || defined(_M_IX86))
#define ATOMC_NARROW_MULTIPLY
#endif

#if ATOMC_MULTIPLIER

/* The product of two offsets or other small integers. */
#define ATOMC_TIMES(a, b) ((a) * (b))
/* a - b, in a loop that the optimizer could turn into a division. */
#define ATOMC_LESS(a, b) ((a) - (b))

#else

#define ATOMC_TIMES(a, b) atomc_times(a, b)
#define ATOMC_LESS(a, b) atomc_less(a, b)

#ifdef __GNUC__
__attribute__((__unused__, __noinline__))
#endif
static size_t
atomc_times(size_t a, size_t b) {
  size_t sum = 0;
  for (unsigned step = 0; step < 8 * sizeof b; step++, a <<= 1, b >>= 1) {
    /* Volatile, or the mask could become a branch. */
    const volatile size_t bit = b & 1;
    const volatile size_t mask = 0 - bit;
    sum += a & mask;
  }
  return sum;
}

#ifdef __GNUC__
__attribute__((__unused__))
#endif
static size_t
atomc_less(size_t a, size_t b) {
  const volatile size_t difference = a - b;
  return difference;
}

#endif

#endif
