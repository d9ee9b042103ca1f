#include "coded.h"

/* total = the chosen one of `count` points, with a fresh pad added to each coordinate. The points
   are `first`, `second` and an array at `later`, and `complement` is null or what negate_sum gives.
   With c = 2 for that point and 1 for the others, and a fresh s, the body is

     pad + sum of (s + c) * point - (s + 1) * sum of points.

   So the chosen one is never alone in a register.

   Some noise is one more term, whose c is the chosen flag. It moves a neutral point's body, lest
   two of them be equal, and give a zero in a later addition. That body may be anything. */
void ATOMC_FN(blend)(atomc_limb *total, atomc_limb *pad, const atomc_limb *first,
                     const atomc_limb *second, const atomc_limb *later, size_t count,
                     const uint8_t *codes, const atomc_limb *complement, uint32_t *stream,
                     const atomc_modulus *m) {
  const uint8_t zero = 0;
  uint8_t *const flag = ATOMC_FLAG(total);
  atomc_limb noise[ATOMC_SPAN];
  atomc_limb terms[ATOMC_BODY];
  const atomc_limb s = ATOMC_FACTOR(ATOMC_FN(stream_next)(stream));
  (void)m;
  atomc_set_code(flag, 1);
  ATOMC_FN(keep_chosen)(flag, codes, ATOMC_FLAG_OF(first), 1);
  if (count > 1)
    ATOMC_FN(keep_chosen)(flag, codes + 1, ATOMC_FLAG_OF(second), 1);
  if (count > 2)
    ATOMC_FN(keep_chosen)(flag, codes + 2, ATOMC_FLAG_OF(later), count - 2);

  ATOMC_FN(draw_pad)(pad, stream);
  for (size_t i = 0; i < ATOMC_BODY; i += ATOMC_SPAN) {
    ATOMC_BELOW(copy)(total + i, pad);
    total[i + ATOMC_BELOW_LIMBS] = 0;
  }
  /* The complement below is one less than the negative. */
  total[0] = (atomc_limb)(total[0] + s + 1);
  /* It is short, so that no multiple of it carries out of the first span. */
  for (size_t i = ATOMC_SPAN; i-- != 0;)
    ((volatile atomc_limb *)noise)[i] = 0;
  for (size_t i = 0; i < ATOMC_WORD_LIMBS && i + 1 < ATOMC_BELOW_LIMBS; i++)
    noise[i] = atomc_opaque(pad[i + 1]);
  noise[0] |= 1;
  ATOMC_FN(add_to_span)(total, noise, s, flag);

  const atomc_limb *point = first;
  for (size_t i = 0; i != count; i++) {
    ATOMC_FN(add_multiple)(total, point, s, codes + i);
    point = i > 1 ? point + ATOMC_LIMBS : i == 0 ? second : later;
  }
  if (!complement) {
    for (size_t i = 0; i < ATOMC_BODY; i += ATOMC_SPAN) {
      ATOMC_BELOW(copy)(terms + i, first + i);
      terms[i + ATOMC_BELOW_LIMBS] = 0;
    }
    for (size_t i = 1; i < count; i++)
      ATOMC_FN(add_multiple)(terms, i == 1 ? second : later + (i - 2) * ATOMC_LIMBS, 1, &zero);
    atomc_complement(terms, ATOMC_BODY);
    complement = terms;
  }
  ATOMC_FN(add_multiple)(total, complement, (atomc_limb)(s + 1), &zero);

  /* The noise is odd, so this gives its negative. */
  atomc_complement(noise, ATOMC_SPAN);
  noise[0] |= 1;
  ATOMC_FN(add_to_span)(total, noise, (atomc_limb)(s + 1), &zero);
  /* So the stream comes to depend on the secrets too. */
  stream[0] ^= total[0];
}
