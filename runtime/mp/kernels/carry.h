/* Sums and products of limbs with their carries, for the kernels in C. */
#ifndef ATOMC_CARRY_H
#define ATOMC_CARRY_H

#include "limb.h"

#if !ATOMC_MULTIPLIER

/* The low limb of a * b, for a b of that many bits. */
#ifdef __GNUC__
__attribute__((__unused__, __noinline__))
#endif
static atomc_limb
atomc_masked_product(atomc_limb a, atomc_limb b, unsigned bits) {
  atomc_limb sum = 0;
  for (; bits > 0; bits--) {
    sum = (atomc_limb)(sum + (a & atomc_mask(b)));
    a = (atomc_limb)(a + a);
    b = (atomc_limb)(b >> 1);
  }
  return sum;
}

#define atomc_low_product(a, b) atomc_masked_product(a, b, ATOMC_LIMB_BITS)

#elif ATOMC_LIMB_BITS == 64 && defined(ATOMC_NARROW_MULTIPLY)

/* The low limb of a * b. Inlined copies would outgrow the bound on the stack. */
#ifdef __GNUC__
__attribute__((__unused__, __noinline__))
#endif
static atomc_limb
atomc_low_product(atomc_limb a, atomc_limb b) {
  atomc_limb sum = 0;
  for (unsigned i = 0; i < 64; i += 16)
    for (unsigned j = 0; i + j < 64; j += 16) {
      /* Volatile, or the product would be widened again. */
      const volatile uint32_t part = (uint32_t)(uint16_t)(a >> i) * (uint16_t)(b >> j);
      sum += (atomc_limb)part << (i + j);
    }
  return sum;
}

#else

/* The low limb of a * b. The 1u keeps a narrow limb from becoming a signed int. */
ATOMC_INLINE atomc_limb atomc_low_product(atomc_limb a, atomc_limb b) {
  return (atomc_limb)(1u * a * b);
}

#endif

/* atomc_multiply_add returns the low limb of a * b + c + *carry, and leaves the high limb in
 * *carry. */
#if ATOMC_MULTIPLIER && defined(__AVR_HAVE_MUL__) && ATOMC_LIMB_BITS == 8

/* In C, a compiler may branch to carry into the high byte. */
ATOMC_INLINE atomc_limb atomc_multiply_add(atomc_limb a, atomc_limb b, atomc_limb c,
                                           atomc_limb *carry) {
  atomc_limb high;
  __asm__("mul %2, %3\n\tmov %1, r1\n\tclr r1\n\tadd %0, r0\n\tadc %1, r1\n\t"
          "add %0, %4\n\tadc %1, r1"
          : "+&r"(c), "=&r"(high)
          : "r"(a), "r"(b), "r"(*carry)
          : "r0");
  *carry = high;
  return c;
}

#elif defined(ATOMC_NARROW_MULTIPLY) || (ATOMC_LIMB_BITS == 64 && !defined(__SIZEOF_INT128__))

#define ATOMC_HALF_BITS (ATOMC_LIMB_BITS / 2)
#define ATOMC_LOW(x) ((atomc_limb)((x) & ATOMC_ALL_ONES >> ATOMC_HALF_BITS))
#define ATOMC_HIGH(x) ((atomc_limb)((x) >> ATOMC_HALF_BITS))
#if ATOMC_MULTIPLIER
#define ATOMC_HALVES(a, b) atomc_low_product(a, b)
#else
#define ATOMC_HALVES(a, b) atomc_masked_product(a, b, ATOMC_HALF_BITS)
#endif

ATOMC_INLINE atomc_limb atomc_multiply_add(atomc_limb a, atomc_limb b, atomc_limb c,
                                           atomc_limb *carry) {
  const atomc_limb low =
      (atomc_limb)(ATOMC_HALVES(ATOMC_LOW(a), ATOMC_LOW(b)) + ATOMC_LOW(c) + ATOMC_LOW(*carry));
  const atomc_limb cross =
      (atomc_limb)(ATOMC_HALVES(ATOMC_HIGH(a), ATOMC_LOW(b)) + ATOMC_HIGH(low) + ATOMC_HIGH(c));
  const atomc_limb middle = (atomc_limb)(ATOMC_HALVES(ATOMC_LOW(a), ATOMC_HIGH(b)) +
                                         ATOMC_LOW(cross) + ATOMC_HIGH(*carry));
  *carry = (atomc_limb)(ATOMC_HALVES(ATOMC_HIGH(a), ATOMC_HIGH(b)) + ATOMC_HIGH(cross) +
                        ATOMC_HIGH(middle));
  return (atomc_limb)(middle << ATOMC_HALF_BITS | ATOMC_LOW(low));
}

#else

#if ATOMC_LIMB_BITS == 64
__extension__ typedef unsigned __int128 atomc_double_limb;
#elif ATOMC_LIMB_BITS == 32
typedef uint64_t atomc_double_limb;
#else
typedef uint32_t atomc_double_limb;
#endif

ATOMC_INLINE atomc_limb atomc_multiply_add(atomc_limb a, atomc_limb b, atomc_limb c,
                                           atomc_limb *carry) {
  const atomc_double_limb sum = (atomc_double_limb)a * b + c + *carry;
  *carry = (atomc_limb)(sum >> ATOMC_LIMB_BITS);
  return (atomc_limb)sum;
}

#endif

ATOMC_INLINE atomc_limb atomc_top_bit(atomc_limb x) {
#ifdef __AVR__
  /* avr-gcc shifts by 31 with a skip instruction. */
  return atomc_opaque(atomc_opaque(x >> (ATOMC_TOP_BIT - 7)) >> 7);
#else
  return atomc_opaque(x >> ATOMC_TOP_BIT);
#endif
}

/* a + b + *carry and a - b - *borrow, where a carry or borrow is 0 or 1. It comes from the top
   bits, because some compilers branch on a comparison, and even on a wider sum. */
ATOMC_INLINE atomc_limb atomc_add_carry(atomc_limb a, atomc_limb b, atomc_limb *carry) {
  const atomc_limb sum = (atomc_limb)(a + b + *carry);
  *carry = atomc_top_bit((atomc_limb)((a & b) | ((a | b) & ~sum)));
  return sum;
}

ATOMC_INLINE atomc_limb atomc_sub_borrow(atomc_limb a, atomc_limb b, atomc_limb *borrow) {
  const atomc_limb difference = (atomc_limb)(a - b - *borrow);
  *borrow = atomc_top_bit((atomc_limb)((~a & b) | ((~a | b) & difference)));
  return difference;
}

/* A mask: whether x is zero. */
ATOMC_INLINE atomc_limb atomc_limb_is_zero(atomc_limb x) {
  const atomc_limb spread = atomc_opaque(x | atomc_opaque((atomc_limb)(0 - x)));
  return (atomc_limb)~atomc_mask(atomc_top_bit(spread));
}

/* t = a * a, of twice the length. */
void ATOMC_FN(square)(atomc_limb *t, const atomc_limb *a);

/* r = t / R mod n, for a t of twice the length that is below n * R. t is lost. */
void ATOMC_FN(reduce_product)(atomc_limb *r, atomc_limb *t, const atomc_modulus *m);

/* r = t mod n, where t is below 2n and has the mask `top` as one more bit. */
void ATOMC_FN(reduce_once)(atomc_limb *r, const atomc_limb *t, atomc_limb top,
                           const atomc_modulus *m);

#endif
