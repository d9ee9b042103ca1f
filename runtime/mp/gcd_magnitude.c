#include "gcd.h"

atomc_limb ATOMC_FN(gcd_magnitude)(atomc_limb *r, atomc_limb x) {
  const atomc_limb sign = atomc_mask(atomc_top_bit(x));
  *r = (atomc_limb)((x ^ sign) - sign);
  return sign;
}
