#include "seed.h"

/* r = a if b is neutral, else b if a is, and else the body `sum`. The three go through the same
   steps, and r equals none of them. */
void ATOMC_FN(guard_sum)(atomc_limb *r, atomc_limb *sum, atomc_limb infinite, const atomc_limb *a,
                         const atomc_limb *b, const atomc_modulus *m) {
  atomc_limb total[ATOMC_WITH_PAD];
  uint32_t stream[4];
  uint8_t codes[3];
  ATOMC_FN(seal)(sum, NULL, infinite);
  atomc_seed_stream(stream, sum);
  ATOMC_FN(copy_codes)(codes, ATOMC_FLAG_OF(a), 1);
  ATOMC_FN(copy_codes)(codes + 1, ATOMC_FLAG_OF(b), 1);
  ATOMC_FN(flag_guard)(codes);
  ATOMC_FN(pick_of_three)(total, sum, a, b, codes, stream, m);
  ATOMC_FN(lift_pad)(r, total, m);
  for (size_t i = 0; i < 3; i++)
    atomc_clear_code(codes + i);
  atomc_clear_code(ATOMC_FLAG(sum));
}
