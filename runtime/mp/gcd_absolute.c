#include "gcd.h"

atomc_limb ATOMC_FN(gcd_absolute)(atomc_limb *r, const atomc_limb *f, size_t size,
                                  atomc_limb sign) {
  /* f is odd, so negating it carries nothing. */
  r[0] = (atomc_limb)((f[0] ^ sign) | 1);
  atomc_limb excess = r[0] ^ 1;
  for (size_t i = 1; i < size; i++)
    excess |= r[i] = f[i] ^ sign;
  return atomc_limb_is_zero(excess);
}
