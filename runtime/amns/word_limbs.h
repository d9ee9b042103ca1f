/* Words of one or more limbs, for machines whose C has no constant-time type for a double word. */
#define AMNS_WORD_LIMBS (AMNS_WORD_BITS / ATOMC_LIMB_BITS)
#define AMNS_EACH_LIMB(j) for (uint_fast8_t j = 0; j < AMNS_WORD_LIMBS; j++)

/* On a small chip, inlined copies would only fill the flash. */
#if AMNS_WORD_LIMBS > 2 || defined(ATOMC_NARROW_MULTIPLY)
#define AMNS_WORD_FUNCTION AMNS_SHARED
#else
#define AMNS_WORD_FUNCTION ATOMC_INLINE
#endif

/* These are never assigned as a whole, which could become a call of memcpy. */
typedef struct {
  atomc_limb limb[AMNS_WORD_LIMBS];
} amns_word;
typedef struct {
  atomc_limb limb[2 * AMNS_WORD_LIMBS];
} amns_wide;

AMNS_WORD_FUNCTION void amns_copy_limbs(atomc_limb *r, const atomc_limb *a) {
  AMNS_EACH_LIMB(j) r[j] = atomc_opaque(a[j]);
}

AMNS_WORD_FUNCTION void amns_zero_limbs(atomc_limb *r) {
  AMNS_EACH_LIMB(j) r[j] = atomc_opaque(0);
}

/* r -= a & mask, on the limbs of a word. */
AMNS_WORD_FUNCTION void amns_sub_limbs(atomc_limb *r, const atomc_limb *a, atomc_limb mask) {
  atomc_limb borrow = 0;
  AMNS_EACH_LIMB(j) r[j] = atomc_sub_borrow(r[j], a[j] & mask, &borrow);
}

/* Reads the coefficient i of an element. */
ATOMC_INLINE void amns_get(amns_word *r, const atomc_limb *element, size_t i) {
  amns_copy_limbs(r->limb, element + i * AMNS_WORD_LIMBS);
}

/* Writes it. That may clear the next, so they are written in rising order, after all are read. */
ATOMC_INLINE void amns_put(atomc_limb *element, size_t i, const amns_word *a) {
  amns_copy_limbs(element + i * AMNS_WORD_LIMBS, a->limb);
}

/* Reads the word i of a table in flash. */
AMNS_WORD_FUNCTION void amns_look_up(amns_word *r, ATOMC_FLASH(amns_digit) table, size_t i) {
  atomc_read_limbs(r->limb, table, i * AMNS_WORD_LIMBS, AMNS_WORD_LIMBS);
}

ATOMC_INLINE void amns_zero(amns_word *r) {
  amns_zero_limbs(r->limb);
}
ATOMC_INLINE void amns_copy(amns_word *r, const amns_word *a) {
  amns_copy_limbs(r->limb, a->limb);
}

/* r = -1 if the mask is set, and else 0. */
AMNS_WORD_FUNCTION void amns_fill(amns_word *r, amns_digit mask) {
  AMNS_EACH_LIMB(j) r->limb[j] = atomc_opaque(mask);
}
ATOMC_INLINE amns_digit amns_first_digit(const amns_word *a) {
  return a->limb[0];
}

AMNS_WORD_FUNCTION void amns_add(amns_word *r, const amns_word *a, const amns_word *b) {
  atomc_limb carry = 0;
  AMNS_EACH_LIMB(j) r->limb[j] = atomc_add_carry(a->limb[j], b->limb[j], &carry);
}

AMNS_WORD_FUNCTION void amns_sub(amns_word *r, const amns_word *a, const amns_word *b) {
  atomc_limb borrow = 0;
  AMNS_EACH_LIMB(j) r->limb[j] = atomc_sub_borrow(a->limb[j], b->limb[j], &borrow);
}

/* r = a if the mask is set. */
AMNS_WORD_FUNCTION void amns_move_if(amns_word *r, const amns_word *a, amns_digit mask) {
  AMNS_EACH_LIMB(j) r->limb[j] ^= (r->limb[j] ^ a->limb[j]) & mask;
}

/* r += the low word of a * b. */
AMNS_WORD_FUNCTION void amns_add_low_product(amns_word *r, const amns_word *a, const amns_word *b) {
  AMNS_EACH_LIMB(i) {
    atomc_limb carry = 0;
    for (uint_fast8_t j = i; j < AMNS_WORD_LIMBS; j++)
      r->limb[j] = atomc_multiply_add(a->limb[i], b->limb[j - i], r->limb[j], &carry);
  }
}

AMNS_SHARED void amns_times_lambda(amns_word *r, const amns_word *a) {
  const unsigned size = (unsigned)(AMNS_LAMBDA < 0 ? -AMNS_LAMBDA : AMNS_LAMBDA);
  amns_word sum;
  amns_zero(&sum);
  for (unsigned bit = 0x8000; bit != 0; bit >>= 1) {
    if (bit <= size / 2)
      amns_add(&sum, &sum, &sum);
    if (bit & size)
      AMNS_LAMBDA < 0 ? amns_sub(&sum, &sum, a) : amns_add(&sum, &sum, a);
  }
  amns_copy(r, &sum);
}

ATOMC_INLINE void amns_wide_zero(amns_wide *r) {
  amns_zero_limbs(r->limb);
  amns_zero_limbs(r->limb + AMNS_WORD_LIMBS);
}

ATOMC_INLINE void amns_wide_copy(amns_wide *r, const amns_wide *a) {
  amns_copy_limbs(r->limb, a->limb);
  amns_copy_limbs(r->limb + AMNS_WORD_LIMBS, a->limb + AMNS_WORD_LIMBS);
}

ATOMC_INLINE atomc_limb amns_sign(const amns_word *a) {
  return atomc_mask(atomc_top_bit(a->limb[AMNS_WORD_LIMBS - 1]));
}

/* r += a * b. Read as unsigned, a negative word is too large by phi. */
AMNS_WORD_FUNCTION void amns_add_product(amns_wide *r, const amns_word *a, const amns_word *b) {
  atomc_limb top = 0;
  AMNS_EACH_LIMB(i) {
    atomc_limb *row = r->limb + i;
    const atomc_limb factor = a->limb[i];
    atomc_limb carry = 0;
    AMNS_EACH_LIMB(j) row[j] = atomc_multiply_add(factor, b->limb[j], row[j], &carry);
    row[AMNS_WORD_LIMBS] = atomc_add_carry(row[AMNS_WORD_LIMBS], carry, &top);
  }
  amns_sub_limbs(r->limb + AMNS_WORD_LIMBS, b->limb, amns_sign(a));
  amns_sub_limbs(r->limb + AMNS_WORD_LIMBS, a->limb, amns_sign(b));
}

ATOMC_INLINE void amns_low(amns_word *r, const amns_wide *a) {
  amns_copy_limbs(r->limb, a->limb);
}

ATOMC_INLINE void amns_high(amns_word *r, const amns_wide *a) {
  amns_copy_limbs(r->limb, a->limb + AMNS_WORD_LIMBS);
}

/* r += a * phi. */
AMNS_WORD_FUNCTION void amns_add_high(amns_wide *r, const amns_word *a) {
  atomc_limb *high = r->limb + AMNS_WORD_LIMBS;
  atomc_limb carry = 0;
  AMNS_EACH_LIMB(j) high[j] = atomc_add_carry(high[j], a->limb[j], &carry);
}

/* r = the low word of a / 2^shift, to nearest, for a shift from 1 to the bits of a word. `weight`
   is 2 to the bits by which the shift falls short of whole limbs. A product by it does the shift,
   since avr-gcc shifts by some counts with a skip instruction. */
AMNS_WORD_FUNCTION void amns_round(amns_word *r, const amns_wide *a, uint_fast8_t limbs,
                                   atomc_limb weight) {
  const atomc_limb *from = a->limb + limbs - 1;
  atomc_limb carry = 0;
  atomc_multiply_add(from[0], weight, (atomc_limb)1 << ATOMC_TOP_BIT, &carry);
  AMNS_EACH_LIMB(j) r->limb[j] = atomc_multiply_add(from[j + 1], weight, 0, &carry);
}

#define AMNS_ROUND(r, a, shift)                                                                    \
  amns_round(r, a, ((shift) + ATOMC_TOP_BIT) / ATOMC_LIMB_BITS,                                    \
             (atomc_limb)((atomc_limb)1 << (AMNS_WORD_BITS - (shift)) % ATOMC_LIMB_BITS))
