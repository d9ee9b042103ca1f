#include "limb.h"

/* The limbs of add_to_wide. */
#define ATOMC_WIDE_LIMBS (ATOMC_LIMBS + 32 / ATOMC_LIMB_BITS)

ATOMC_INLINE void atomc_clear_limbs(volatile atomc_limb *limbs, size_t count) {
  for (size_t i = 0; i < count; i++)
    limbs[i] = 0;
}

/* A factor of one byte would come up again too often, so there the scale is the product of two. */
ATOMC_INLINE void atomc_add_scaled(atomc_limb *total, const atomc_limb *a, size_t scale) {
  const uint8_t zero = 0;
#if ATOMC_LIMB_BITS == 8
  atomc_limb part[ATOMC_WIDE_LIMBS];
  atomc_clear_limbs(part, ATOMC_WIDE_LIMBS);
  ATOMC_FN(add_to_wide)(part, a, (atomc_limb)(0x40 + (scale & 0x7f)), &zero);
  ATOMC_FN(add_to_wide)(total, part, (atomc_limb)(0x40 + (scale >> 8 & 0x7f)), &zero);
#else
  ATOMC_FN(add_to_wide)(total, a, (atomc_limb)scale, &zero);
#endif
}

/* r = scale * x / R, where x = a + (code - 1) * r. For a fresh s, that is the reduction of

     scale * (a + (s + code) * r) + (s + 1) * scale * (n - r),

   so x is never alone in a register, and a multiple of n hides how large it is. No factor is s + 1,
   which would equal s + code for one of the codes. */
void ATOMC_FN(scale_chosen)(atomc_limb *r, const atomc_limb *a, size_t scale, atomc_limb s,
                            const uint8_t *code, const atomc_modulus *m) {
  const uint8_t zero = 0;
  atomc_limb total[2 * ATOMC_LIMBS];
  atomc_limb padded[ATOMC_WIDE_LIMBS];
  atomc_limb term[ATOMC_WIDE_LIMBS];
  atomc_limb opposite[ATOMC_WIDE_LIMBS];
  atomc_clear_limbs(total, 2 * ATOMC_LIMBS);
  atomc_clear_limbs(padded, ATOMC_WIDE_LIMBS);
  atomc_clear_limbs(term, ATOMC_WIDE_LIMBS);
  atomc_clear_limbs(opposite, ATOMC_WIDE_LIMBS);
  ATOMC_FN(copy)(padded, a);
  ATOMC_FN(copy)(term, r);
  ATOMC_FN(add_to_wide)(padded, term, s, code);
  ATOMC_FN(sub_limbs)(term, m->n, r, ATOMC_ALL_ONES);
  atomc_add_scaled(opposite, term, scale);
  ATOMC_FN(add_to_wide)(total, opposite, s, &zero);
  ATOMC_FN(add_to_wide)(total, opposite, 1, &zero);
  atomc_add_scaled(total, padded, scale);

  atomc_clear_limbs(term, ATOMC_LIMBS);
  term[0] = 1;
  ATOMC_FN(mul)(r, total, term, m);
  ATOMC_FN(add)(r, r, total + ATOMC_LIMBS, m);
}
