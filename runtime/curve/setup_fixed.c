#include "curve_constants.h"
#include "flash.h"

/* The constants are converted here because only the field knows how it holds an element. */
void ATOMC_FN(setup_fixed)(atomc_context *ctx) {
  static const uint8_t constants[] ATOMC_IN_FLASH = {ATOMC_CURVE_CONSTANT_BYTES};
  atomc_limb buffer[ATOMC_BELOW_LIMBS];
  atomc_limb element[ATOMC_BELOW_LIMBS];
  uint8_t *bytes = (uint8_t *)buffer;
  ATOMC_FLASH(uint8_t) table = ATOMC_FLASH_ADDRESS(constants);
  ATOMC_BELOW(setup_fixed)(ctx);
  for (size_t i = 0; i < ATOMC_CURVE_CONSTANTS; i++) {
    atomc_read_bytes(bytes, table, ATOMC_TIMES(i, ATOMC_BYTES), ATOMC_BYTES);
    /* No result may lie in the context that its function is given. */
    ATOMC_BELOW(from_bytes)(element, bytes, ctx);
    ATOMC_BELOW(copy)(ctx->modulus.extra + ATOMC_TIMES(i, ATOMC_BELOW_LIMBS), element);
  }
}
