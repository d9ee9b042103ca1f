#include "limb.h"

/* On AVR an ordinary constant would take up RAM as well as flash. */
#if defined(__AVR__) && ATOMC_LIMB_BITS == 8
#define ATOMC_IN_FLASH __attribute__((__section__(".progmem.data")))
ATOMC_INLINE atomc_limb atomc_read_flash(const atomc_limb *address) {
  atomc_limb limb;
  __asm__("lpm %0, Z" : "=r"(limb) : "z"(address));
  return limb;
}
#else
#define ATOMC_IN_FLASH
ATOMC_INLINE atomc_limb atomc_read_flash(const atomc_limb *address) {
  return atomc_opaque(*address);
}
#endif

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
