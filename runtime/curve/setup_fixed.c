#include "curve_constants.h"
#include "flash.h"

/* The constants are converted here because only the field knows how it holds an element. */
void ATOMC_FN(setup_fixed)(atomc_context *ctx) {
  static const uint8_t constants[] ATOMC_IN_FLASH = {ATOMC_CURVE_CONSTANT_BYTES};
  atomc_limb buffer[ATOMC_BELOW_LIMBS];
  uint8_t *bytes = (uint8_t *)buffer;
  const uint8_t *next = constants;
  ATOMC_BELOW(setup_fixed)(ctx);
  for (size_t i = 0; i < ATOMC_CURVE_CONSTANTS; i++) {
    for (size_t j = 0; j < ATOMC_BYTES; j++)
#if ATOMC_LIMB_BITS == 8
      bytes[j] = atomc_read_flash(next++);
#else
      bytes[j] = (uint8_t)atomc_opaque(*next++);
#endif
    ATOMC_BELOW(from_bytes)(ctx->modulus.extra + i * ATOMC_BELOW_LIMBS, bytes, ctx);
  }
}
