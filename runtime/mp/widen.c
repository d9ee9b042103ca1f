#include "limb.h"

/* The upper limb of the pair, once that is shifted up by less than a limb. */
ATOMC_INLINE atomc_limb atomc_shifted_pair(atomc_limb upper, atomc_limb lower, uint8_t bits) {
  return (atomc_limb)(1u * upper << bits | (atomc_limb)(lower >> 1) >> (ATOMC_TOP_BIT - bits));
}

/* r = n * 2^distance, less its limbs below `from` and those that r cannot hold. */
static void atomc_shift_up(atomc_limb *r, const atomc_limb *n, size_t distance, size_t from) {
  const size_t words = distance / ATOMC_LIMB_BITS;
  const uint8_t bits = distance % ATOMC_LIMB_BITS;
  atomc_limb lower = from > words ? n[from - words - 1] : 0;
  for (size_t i = 0; i < ATOMC_LIMBS; i++) {
    /* Below the number, this wraps around. */
    const size_t at = i + from - words;
    const atomc_limb upper = at < ATOMC_LIMBS ? n[at] : 0;
    r[i] = atomc_shifted_pair(upper, lower, bits);
    lower = upper;
  }
}

/* r = an odd multiple of the odd n. If n is at least R / 2^(gap + 1), then r is at least 2^distance
   times that. For n * (2^distance + 1) fits if that many bits and one more are zero at the top of
   n, and otherwise n is long enough as it is. */
ATOMC_APART void ATOMC_FN(widen)(atomc_limb *r, const atomc_limb *n, size_t gap) {
  const size_t distance = gap / 2;
  atomc_shift_up(r, n, distance + 1, ATOMC_LIMBS);
  const atomc_limb fits = ATOMC_FN(is_zero)(r);
  atomc_shift_up(r, n, distance, 0);
  ATOMC_FN(add_limbs)(r, n, r, fits);
}
