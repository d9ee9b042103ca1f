#include "carry.h"
#include "scalar.h"

/* Schoolbook division by digits of 64 bits. Each digit is estimated from below, with a reciprocal
   that is 30 bits more exact, and the next digit takes up what it leaves. So no step has a
   condition. In this file B is the radix, and a fraction has ATOMC_FRACTION limbs. */
#define ATOMC_DIGIT (64 / ATOMC_LIMB_BITS)
#define ATOMC_FRACTION ((96 + 2 * ATOMC_LIMB_BITS - 1) / ATOMC_LIMB_BITS)

/* r += a * b modulo B^limbs, for natural numbers. */
ATOMC_NOT_INLINED static void atomc_add_product(atomc_limb *r, size_t limbs, const atomc_limb *a,
                                                size_t a_limbs, const atomc_limb *b,
                                                size_t b_limbs) {
  for (size_t j = 0; j < b_limbs; j++) {
    atomc_limb carry = 0;
    for (size_t i = 0; i + j < limbs; i++)
      r[i + j] = atomc_multiply_add(i < a_limbs ? a[i] : 0, b[j], r[i + j], &carry);
  }
}

/* r = the `limbs` limbs of a that end before `end`, each XORed with `flip`. Zeros lie below a. */
ATOMC_NOT_INLINED static void atomc_take_limbs(atomc_limb *r, size_t limbs, const atomc_limb *a,
                                               size_t end, atomc_limb flip) {
  for (size_t i = 0; i < limbs; i++)
    r[i] = atomc_opaque(end + i < limbs ? 0 : a[end + i - limbs] ^ flip);
}

/* v = a little less than B^limbs / m, as a fraction and one limb more. The top limb of m is not 0.
   With h just above m / B^limbs, Newton's step v += v * (1 - h * v) keeps v below 1 / h, and
   squares the error, which starts at no more than 1 - 1 / B. */
ATOMC_NOT_INLINED static void atomc_reciprocal(atomc_limb *v, const atomc_limb *m, size_t limbs,
                                               atomc_limb *factor, atomc_limb *product) {
  for (size_t i = 0; i <= ATOMC_FRACTION; i++)
    v[i] = atomc_opaque(i < ATOMC_FRACTION ? ATOMC_ALL_ONES : 0);
  for (unsigned step = 0; step < ATOMC_LIMB_BITS + 8; step++) {
    atomc_take_limbs(factor, ATOMC_FRACTION, m, limbs, 0);
    for (size_t i = 0; i < 2 * ATOMC_FRACTION; i++)
      product[i] = atomc_opaque(i <= ATOMC_FRACTION ? v[i] : 0);
    atomc_add_product(product, 2 * ATOMC_FRACTION, v, ATOMC_FRACTION + 1, factor, ATOMC_FRACTION);
    atomc_take_limbs(factor, ATOMC_FRACTION, product, 2 * ATOMC_FRACTION, ATOMC_ALL_ONES);
    atomc_take_limbs(product, 2 * ATOMC_FRACTION + 1, v, ATOMC_FRACTION + 1, 0);
    atomc_add_product(product, 2 * ATOMC_FRACTION + 1, v, ATOMC_FRACTION + 1, factor,
                      ATOMC_FRACTION);
    atomc_take_limbs(v, ATOMC_FRACTION + 1, product, 2 * ATOMC_FRACTION + 1, 0);
  }
}

void ATOMC_FN(scalar_divide_words)(atomc_limb *a, size_t size, atomc_limb *r, const atomc_limb *m,
                                   size_t m_size, atomc_limb *scratch) {
  const size_t limbs = size / ATOMC_LIMB_BYTES, m_limbs = m_size / ATOMC_LIMB_BYTES;
  atomc_limb *v = scratch;
  atomc_limb *factor = v + ATOMC_FRACTION + 1;
  atomc_limb *product = factor + ATOMC_FRACTION + 1;
  atomc_limb *divisor = product + 2 * ATOMC_FRACTION + 1;
  atomc_limb *rest = divisor + m_limbs;

  /* r = the power of B that takes m's first limb that is not 0 to the top. The dividend gains a
     half if that fits, which keeps the quotient by a small m away from a whole number. */
  atomc_take_limbs(divisor, limbs + 2 * m_limbs + 1, m, 0, 0);
  atomc_limb unseen = ATOMC_ALL_ONES;
  for (size_t i = 0; i < m_limbs; i++) {
    const atomc_limb first = unseen & (atomc_limb)~atomc_limb_is_zero(m[m_limbs - 1 - i]);
    unseen ^= first;
    r[i] = first & 1;
    if (i > 0)
      rest[i - 1] = first & (atomc_limb) ~(ATOMC_ALL_ONES >> 1);
  }
  atomc_add_product(divisor, m_limbs, m, m_limbs, r, m_limbs);
  atomc_add_product(rest, limbs + m_limbs, a, limbs, r, m_limbs);
  atomc_reciprocal(v, divisor, m_limbs, factor, product);

  /* Adding to a complement subtracts, so `rest` and r are held as theirs. */
  atomc_take_limbs(rest, limbs + m_limbs + 1, rest, limbs + m_limbs + 1, ATOMC_ALL_ONES);
  for (size_t i = 0; i < m_limbs; i++)
    r[i] = atomc_opaque(i < limbs ? (atomc_limb)~a[i] : ATOMC_ALL_ONES);
  atomc_take_limbs(a, limbs, m, 0, 0);
  const atomc_limb one = 1;
  for (size_t at = limbs; at != 0;) {
    /* The rest is below 2 * divisor * B^at, so the digit has at most one bit too many. */
    atomc_take_limbs(factor, ATOMC_FRACTION + 1, rest, m_limbs + at + 1, ATOMC_ALL_ONES);
    at = ATOMC_LESS(at, ATOMC_DIGIT);
    atomc_take_limbs(product, 2 * ATOMC_FRACTION + 1, m, 0, 0);
    atomc_add_product(product, 2 * ATOMC_FRACTION + 1, v, ATOMC_FRACTION + 1, factor,
                      ATOMC_FRACTION + 1);
    const atomc_limb *digit = product + 2 * ATOMC_FRACTION - ATOMC_DIGIT;
    atomc_add_product(rest + at, m_limbs + ATOMC_DIGIT + 1, divisor, m_limbs, digit,
                      ATOMC_DIGIT + 1);
    atomc_add_product(a + at, limbs - at, digit, ATOMC_DIGIT + 1, &one, 1);
  }
  atomc_add_product(r, m_limbs, m, m_limbs, a, limbs);
  atomc_take_limbs(r, m_limbs, r, m_limbs, ATOMC_ALL_ONES);

  /* The quotient is one short only if the remainder is below m / 2^29. So this mask shows no more
     than the zeros that lead such a remainder. */
  ATOMC_FN(scalar_add)(r, m_size, m, m_size, ATOMC_ALL_ONES, ATOMC_ALL_ONES);
  const atomc_limb exact = ATOMC_FN(scalar_negative)(r, m_size);
  ATOMC_FN(scalar_add)(r, m_size, m, m_size, exact, 0);
  factor[0] = (atomc_limb)(exact + 1);
  atomc_add_product(a, limbs, factor, 1, &one, 1);
}
