#include "coded.h"

/* Noise is short, so that no multiple of it carries out of a span. */
#if ATOMC_BELOW_LIMBS > ATOMC_WORD_LIMBS
#define ATOMC_NOISE_MASK 0xffffffff
#else
#define ATOMC_NOISE_MASK (((uint32_t)1 << (ATOMC_BELOW_LIMBS - 1) * ATOMC_LIMB_BITS) - 1)
#endif

/* span = the word, and above it limbs of `fill`. */
ATOMC_INLINE void atomc_extend_word(atomc_limb *span, uint32_t word, atomc_limb fill) {
  atomc_fill(span, ATOMC_SPAN, fill);
  for (size_t i = 0; i < ATOMC_WORD_LIMBS && i < ATOMC_SPAN; i++, word >>= 8)
    span[i] = (atomc_limb)word;
}

/* total = the chosen one of `count` points, with a fresh pad added to each coordinate. The points
   are `first`, `second` and an array at `later`. Those that are not chosen may hold anything.
   If they are all one array, `minus_sum` may be what negate_sum gave for it. Otherwise it is null,
   and there are at most three points, of which the first of three has spare limbs of zero.
   With c = 2 for that point and 1 for the others, and a fresh s, the body is

     pad + sum of (s + c) * point - (s + 1) * sum of points.

   So the chosen one is never alone in a register.

   Some noise is one more term, whose c is the chosen flag. It moves a neutral point's body, lest
   two of them be equal, and give a zero in a later addition. That body may be anything. */
void ATOMC_FN(blend)(atomc_limb *total, const atomc_limb *first, const atomc_limb *second,
                     const atomc_limb *later, size_t count, const uint8_t *codes,
                     const atomc_limb *minus_sum, uint32_t *stream, const atomc_modulus *m) {
  const uint8_t zero = 0;
  const uint8_t one = 1;
  atomc_limb *const pad = ATOMC_PAD_OF(total);
  uint8_t *const flag = ATOMC_FLAG(total);
  atomc_limb noise[ATOMC_SPAN];
  atomc_limb terms[ATOMC_BODY];
  const uint32_t draw = ATOMC_FN(stream_next)(stream);
  const atomc_limb s = ATOMC_FACTOR(draw);
  /* It is odd, so its negative takes no carry. */
  const uint32_t word = (draw & ATOMC_NOISE_MASK) | 1;
  atomc_set_code(flag, 1);
  if (minus_sum) {
    ATOMC_FN(keep_chosen)(flag, codes, ATOMC_FLAG_OF(first), count);
  } else {
    ATOMC_FN(keep_chosen)(flag, codes, ATOMC_FLAG_OF(first), 1);
    if (count > 1)
      ATOMC_FN(keep_chosen)(flag, codes + 1, ATOMC_FLAG_OF(second), 1);
    if (count > 2)
      ATOMC_FN(keep_chosen)(flag, codes + 2, ATOMC_FLAG_OF(later), 1);
  }

  ATOMC_FN(draw_pad)(pad, stream);
  ATOMC_FN(place_pad)(total, pad, m);
  for (size_t i = ATOMC_SPAN; i < ATOMC_BODY; i += ATOMC_SPAN) {
    ATOMC_BELOW(copy)(total + i, total);
    total[i + ATOMC_BELOW_LIMBS] = total[ATOMC_BELOW_LIMBS];
  }
  atomc_extend_word(noise, word, 0);
  const atomc_limb t = count > 2 ? s : ATOMC_FACTOR(draw << 16);
  ATOMC_FN(add_to_span)(total, noise, t, flag);

  ATOMC_FN(add_multiple)(total, first, s, codes);
  if (count > 1)
    ATOMC_FN(add_multiple)(total, second, s, codes + 1);
  if (count > 2) {
    const atomc_limb *point = later;
    const uint8_t *code = codes + 2;
    do {
      ATOMC_FN(add_multiple)(total, point, s, code);
      point += ATOMC_LIMBS;
    } while (++code != codes + count);
  }
  if (count <= 2) {
    /* A factor of s + 1 would tell which of two points has it too. More share it anyway. The
       complement of one less than the sum is its negative. */
    atomc_fill(terms, ATOMC_BODY, ATOMC_ALL_ONES);
    for (size_t i = 0; i < count; i++)
      ATOMC_FN(add_multiple)(terms, i == 0 ? first : second, 1, &zero);
    atomc_complement(terms, ATOMC_BODY);
    ATOMC_FN(add_multiple)(total, terms, s, &zero);
    ATOMC_FN(add_multiple)(total, terms, 1, &zero);
    atomc_extend_word(noise, ~word | 1, ATOMC_ALL_ONES);
    ATOMC_FN(add_to_span)(total, noise, t, &zero);
    ATOMC_FN(add_to_span)(total, noise, 1, &zero);
  } else if (minus_sum) {
    ATOMC_FN(add_multiple)(total, minus_sum, s, &one);
    atomc_extend_word(noise, ~word | 1, ATOMC_ALL_ONES);
    ATOMC_FN(add_to_span)(total, noise, s, &one);
  } else {
    for (size_t i = 0; i < ATOMC_BODY; i += ATOMC_SPAN) {
      ATOMC_BELOW(copy)(terms + i, first + i);
      terms[i + ATOMC_BELOW_LIMBS] = 0;
    }
    /* With one less, the complement is the negative. */
    noise[0] ^= 1;
    ATOMC_FN(add_to_span)(terms, noise, 1, &zero);
    ATOMC_FN(add_multiple)(terms, second, 1, &zero);
    ATOMC_FN(add_multiple)(terms, later, 1, &zero);
    atomc_complement(terms, ATOMC_BODY);
    ATOMC_FN(add_multiple)(total, terms, s, &one);
  }
  /* So the stream comes to depend on the secrets too. */
  stream[0] ^= total[0];
}
