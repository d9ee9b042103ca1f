#include "coded.h"

/* total = the chosen one of `count` points, with a fresh pad added to each coordinate. The points
   are `first`, `second` and an array at `later`, and `sum` is null or the sum of their bodies. With
   c = 2 for that point and 1 for the others, and a fresh s, the body is

     pad + sum of (s + c) * point - (s + 1) * sum of points.

   So the chosen one is never alone in a register.

   Some noise is one more term, whose c is the chosen flag. It moves a neutral point's body, lest
   two of them be equal, and give a zero in a later addition. That body may be anything. */
void ATOMC_FN(blend)(atomc_limb *total, atomc_limb *pad, const atomc_limb *first,
                     const atomc_limb *second, const atomc_limb *later, size_t count,
                     const uint8_t *codes, const atomc_limb *sum, uint32_t *stream,
                     const atomc_modulus *m) {
  const uint8_t zero = 0;
  uint8_t *const slots = ATOMC_FLAG(total);
  atomc_limb terms[ATOMC_BODY];
  const atomc_limb s = ATOMC_FACTOR(ATOMC_FN(stream_next)(stream));
  (void)m;
  ATOMC_FN(draw_pad)(pad, stream);
  for (size_t i = 0; i < ATOMC_BELOW_LIMBS; i++)
    ((volatile atomc_limb *)terms)[i] = 0;
  for (size_t i = 0; i < ATOMC_BODY; i += ATOMC_SPAN) {
    ATOMC_BELOW(copy)(total + i, pad);
    ATOMC_BELOW(copy)(terms + i, terms);
    total[i + ATOMC_BELOW_LIMBS] = terms[i + ATOMC_BELOW_LIMBS] = 0;
  }
  /* The complement below is one less than the negative. */
  total[0] = (atomc_limb)(total[0] + s + 1);

  atomc_set_code(slots, 1);
  const atomc_limb *point = first;
  for (size_t i = 0; i != count; i++) {
    ATOMC_FN(add_multiple)(total, point, s, codes + i);
    ATOMC_FN(copy_codes)(slots + 1, codes + i, 1);
    ATOMC_FN(copy_codes)(slots + 2, ATOMC_FLAG_OF(point), 1);
    ATOMC_FN(flag_keep)(slots);
    point = i > 1 ? point + ATOMC_LIMBS : i == 0 ? second : later;
  }

  for (size_t i = 0; i < ATOMC_WORD_LIMBS && i + 1 < ATOMC_BELOW_LIMBS; i++)
    terms[i] = atomc_opaque(pad[i + 1]);
  ATOMC_FN(add_multiple)(total, terms, s, slots);
  point = sum ? sum : first;
  for (size_t i = 0; i != (sum ? 1 : count); i++) {
    ATOMC_FN(add_multiple)(terms, point, 1, &zero);
    point = i > 1 ? point + ATOMC_LIMBS : i == 0 ? second : later;
  }
  for (atomc_limb *limb = terms; limb != terms + ATOMC_BODY; limb++)
    *limb = (atomc_limb) ~*limb;
  ATOMC_FN(add_multiple)(total, terms, (atomc_limb)(s + 1), &zero);
  /* So the stream comes to depend on the secrets too. */
  stream[0] ^= total[0];
}
