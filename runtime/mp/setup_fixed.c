#include "flash.h"

void ATOMC_FN(setup_fixed)(atomc_context *ctx) {
  static const atomc_limb limbs[] ATOMC_IN_FLASH = {ATOMC_FIXED_LIMBS};
  ATOMC_FLASH(atomc_limb) table = ATOMC_FLASH_ADDRESS(limbs);
  atomc_read_limbs(ctx->modulus.n, table, 0, ATOMC_LIMBS);
  atomc_read_limbs(ctx->r_squared, table, ATOMC_LIMBS, ATOMC_LIMBS);
  atomc_read_limbs(ctx->modulus.inverse, table, 2 * ATOMC_LIMBS, ATOMC_INVERSE_LIMBS);
  ctx->modulus.features = ATOMC_FEATURES;
  ctx->valid = ATOMC_ALL_ONES;
}
