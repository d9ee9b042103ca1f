#include "coded.h"

/* Makes a body a point. It is neutral if `like` is, which may be null, or if the mask is set. */
void ATOMC_FN(seal)(atomc_limb *r, const atomc_limb *like, atomc_limb infinite) {
  for (size_t i = ATOMC_BELOW_LIMBS; i < ATOMC_BODY; i += ATOMC_SPAN)
    r[i] = 0;
  if (!like)
    atomc_set_code(ATOMC_FLAG(r), 1);
  else if (like != r)
    ATOMC_FN(copy_codes)(ATOMC_FLAG(r), ATOMC_FLAG_OF(like), 1);
  ATOMC_FLAG(r)[1] = (uint8_t)infinite;
  ATOMC_FN(flag_or_mask)(ATOMC_FLAG(r));
}
