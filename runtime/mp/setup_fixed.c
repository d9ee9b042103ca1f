#include "flash.h"

void ATOMC_FN(setup_fixed)(atomc_context *ctx) {
  static const atomc_limb limbs[] ATOMC_IN_FLASH = {ATOMC_FIXED_LIMBS};
  const atomc_limb *next = limbs;
  for (size_t i = 0; i < ATOMC_LIMBS; i++) {
    ctx->modulus.n[i] = atomc_read_flash(next);
    ctx->r_squared[i] = atomc_read_flash(next + ATOMC_LIMBS);
    next++;
  }
  for (size_t i = 0; i < ATOMC_INVERSE_LIMBS; i++)
    ctx->modulus.inverse[i] = atomc_read_flash(next + ATOMC_LIMBS + i);
  ctx->modulus.features = ATOMC_FEATURES;
  ctx->valid = ATOMC_ALL_ONES;
}
