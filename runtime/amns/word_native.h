/* Words that C has types for. word_limbs.h says what each function does. */
typedef amns_digit amns_word;
#if AMNS_WORD_BITS == 64
typedef int64_t amns_signed_word;
__extension__ typedef __int128 amns_signed_wide;
__extension__ typedef unsigned __int128 amns_wide;
#else
typedef int32_t amns_signed_word;
typedef int64_t amns_signed_wide;
typedef uint64_t amns_wide;
#endif

#if ATOMC_MULTIPLIER
#define AMNS_LOW_PRODUCT(a, b) ((a) * (b))
#else
#define AMNS_LOW_PRODUCT(a, b) ((amns_word)atomc_masked_product(a, b, AMNS_WORD_BITS))
#endif

#define AMNS_WORDS_PER_LIMB (ATOMC_LIMB_BITS / AMNS_WORD_BITS)
#define AMNS_SHIFT_IN_LIMB(i) ((i) % AMNS_WORDS_PER_LIMB * AMNS_WORD_BITS)

ATOMC_INLINE void amns_get(amns_word *r, const atomc_limb *element, size_t i) {
  *r = (amns_word)(element[i / AMNS_WORDS_PER_LIMB] >> AMNS_SHIFT_IN_LIMB(i));
}

ATOMC_INLINE void amns_put(atomc_limb *element, size_t i, const amns_word *a) {
  atomc_limb *limb = element + i / AMNS_WORDS_PER_LIMB;
  const atomc_limb earlier = i % AMNS_WORDS_PER_LIMB == 0 ? 0 : *limb;
  *limb = atomc_opaque(earlier | (atomc_limb)*a << AMNS_SHIFT_IN_LIMB(i));
}

ATOMC_INLINE void amns_look_up(amns_word *r, const amns_digit *table, size_t i) {
  *r = table[i];
}
ATOMC_INLINE void amns_zero(amns_word *r) {
  *r = 0;
}
ATOMC_INLINE void amns_copy(amns_word *r, const amns_word *a) {
  *r = *a;
}
ATOMC_INLINE void amns_fill(amns_word *r, amns_digit mask) {
  *r = mask;
}
ATOMC_INLINE amns_digit amns_first_digit(const amns_word *a) {
  return *a;
}
ATOMC_INLINE void amns_add(amns_word *r, const amns_word *a, const amns_word *b) {
  *r = *a + *b;
}
ATOMC_INLINE void amns_sub(amns_word *r, const amns_word *a, const amns_word *b) {
  *r = *a - *b;
}

ATOMC_INLINE void amns_times_lambda(amns_word *r, const amns_word *a) {
  *r = AMNS_LOW_PRODUCT(*a, (amns_word)AMNS_LAMBDA);
}

ATOMC_INLINE void amns_move_if(amns_word *r, const amns_word *a, amns_digit mask) {
  *r ^= (*r ^ *a) & mask;
}

ATOMC_INLINE void amns_add_low_product(amns_word *r, const amns_word *a, const amns_word *b) {
  *r += AMNS_LOW_PRODUCT(*a, *b);
}

ATOMC_INLINE void amns_wide_zero(amns_wide *r) {
  *r = 0;
}
ATOMC_INLINE void amns_wide_copy(amns_wide *r, const amns_wide *a) {
  *r = *a;
}

ATOMC_INLINE void amns_add_product(amns_wide *r, const amns_word *a, const amns_word *b) {
  const amns_signed_wide x = (amns_signed_word)*a;
  const amns_signed_wide y = (amns_signed_word)*b;
#if defined(ATOMC_NARROW_MULTIPLY)
  *r += atomc_low_product((atomc_limb)x, (atomc_limb)y);
#else
  *r += (amns_wide)(x * y);
#endif
}

ATOMC_INLINE void amns_low(amns_word *r, const amns_wide *a) {
  *r = (amns_word)*a;
}

ATOMC_INLINE void amns_high(amns_word *r, const amns_wide *a) {
  *r = (amns_word)(*a >> AMNS_WORD_BITS);
}

ATOMC_INLINE void amns_add_high(amns_wide *r, const amns_word *a) {
  *r += (amns_wide)*a << AMNS_WORD_BITS;
}

/* A macro, so that the count is a constant at every level of optimization. */
#define AMNS_ROUND(r, a, shift)                                                                    \
  (*(r) = (amns_word)((*(a) + ((amns_wide)1 << ((shift) - 1))) >> (shift)))
