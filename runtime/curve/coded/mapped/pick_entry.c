#include "mapped.h"

/* Gives x + Z and y + Z for the chosen entry, or for its negative, by the sum that blend describes.
   A sum's coordinates are fresh after each addition, so its Z serves as the pad, and its first
   limbs as the noise that covers y until it has its sign. */
void ATOMC_FN(pick_entry)(atomc_limb *total, const atomc_limb *table, size_t count,
                          const uint8_t *codes, const atomc_limb *minus_sum, const uint8_t *signs,
                          const atomc_limb *sum, uint32_t *stream, const atomc_modulus *m) {
  enum { top = ATOMC_BELOW_LIMBS };
  const uint8_t zero = 0;
  const uint8_t one = 1;
  const atomc_limb s = ATOMC_FACTOR(ATOMC_FN(stream_next)(stream));
  atomc_limb *const x = ATOMC_PICKED_X(total);
  atomc_limb *const y = ATOMC_PICKED_Y(total);
  atomc_limb *const covered = x + ATOMC_SPAN;
  ATOMC_FN(place_pad)(x, ATOMC_AT(sum, 2), m);
  ATOMC_BELOW(copy)(y, x);
  y[top] = x[top];
  ATOMC_BELOW(copy)(covered, sum);
  covered[top] = sum[top];

  const uint8_t *const end = codes + count;
  for (; end - codes >= 4; codes += 4, table += 4 * ATOMC_ENTRY)
    ATOMC_FN(add_four_to_entry)(x, table, s, codes);
  for (; codes != end; codes++, table += ATOMC_ENTRY)
    ATOMC_FN(add_to_entry)(x, table, s, codes);
  /* A factor of s + 1 would tell which of two entries has it too. */
  ATOMC_FN(add_to_entry)(x, minus_sum, s, count == 2 ? &zero : &one);
  if (count == 2)
    ATOMC_FN(add_to_entry)(x, minus_sum, 1, &zero);

  ATOMC_FN(add_signed)(y, covered, sum, signs, stream, m);
  ATOMC_FN(reduce_pair)(total, ATOMC_AT(sum, 2), m);
}
