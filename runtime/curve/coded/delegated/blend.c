#include "coded.h"

/* For points that no pad can be taken off: the field's own selections give each coordinate. The
   parameters are those of ../padded/blend.c, and the pad becomes a fresh element. It replaces a
   neutral point's first coordinate, lest two such points be equal. */
void ATOMC_FN(blend)(atomc_limb *total, const atomc_limb *first, const atomc_limb *second,
                     const atomc_limb *later, size_t count, const uint8_t *codes,
                     const atomc_limb *sum, uint32_t *stream, const atomc_modulus *m) {
  atomc_limb *const pad = ATOMC_PAD_OF(total);
  uint8_t *const slots = ATOMC_FLAG(total);
  uint32_t draws[(ATOMC_BYTES + 3) / 4];
  uint8_t pair[2];
  (void)sum;
  for (size_t i = 0; i < sizeof draws / 4; i++)
    draws[i] = ATOMC_FN(stream_next)(stream);
  ATOMC_BELOW(from_bytes)(pad, (const uint8_t *)draws, (const atomc_context *)m);

  atomc_set_code(slots, 1);
  const atomc_limb *point = first;
  for (size_t i = 0; i != count; i++) {
    ATOMC_FN(copy_codes)(pair + 1, codes + i, 1);
    ATOMC_FN(flag_not)(pair);
    for (size_t at = 0; at < ATOMC_BODY; at += ATOMC_SPAN) {
      if (i == 0)
        ATOMC_BELOW(copy)(total + at, point + at);
      else
        ATOMC_BELOW(choose)(total + at, point + at, pair, stream, m);
    }
    ATOMC_FN(keep_chosen)(slots, codes + i, ATOMC_FLAG_OF(point), 1);
    point = i > 1 ? point + ATOMC_LIMBS : i == 0 ? second : later;
  }
  ATOMC_FN(copy_codes)(pair + 1, slots, 1);
  ATOMC_FN(flag_not)(pair);
  ATOMC_BELOW(choose)(total, pad, pair, stream, m);
  atomc_clear_code(pair);
  atomc_clear_code(pair + 1);
}
