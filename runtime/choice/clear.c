#include "limb.h"

/* A value that is stored over zeros shows nothing of what was there, which may be that value. */
void ATOMC_FN(clear)(atomc_limb *r) {
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    ((volatile atomc_limb *)r)[i] = 0;
}
