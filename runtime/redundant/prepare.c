#include "flash.h"
#include "redundant.h"

#ifdef ATOMC_STRIDE_LIMBS

/* The list goes on with N and its inverse. */
void ATOMC_FN(prepare)(atomc_modulus *m) {
  static const atomc_limb limbs[] ATOMC_IN_FLASH = {ATOMC_STRIDE_LIMBS};
  atomc_read_limbs(ATOMC_STRIDE(m), ATOMC_FLASH_ADDRESS(limbs), 0, sizeof limbs / sizeof *limbs);
  ATOMC_WIDE(m)->features = m->features;
}

#else

/* r = 2^16 * shifted - a, modulo 256^length. `shifted` may be r, which divides a by 2^16 - 1. */
static void atomc_shift_less(uint8_t *r, const uint8_t *shifted, const uint8_t *a, size_t length) {
  uint8_t borrow = 0;
  for (size_t i = 0; i < length; i++) {
    const uint16_t difference = (uint16_t)((i < 2 ? 0 : shifted[i - 2]) - a[i] - borrow);
    r[i] = (uint8_t)difference;
    borrow = (uint8_t)(0 - atomc_opaque((uint8_t)(difference >> 8)));
  }
}

/* Every chip that has this layer stores a limb's low byte first. */
void ATOMC_FN(prepare)(atomc_modulus *m) {
  atomc_modulus *wide = ATOMC_WIDE(m);
  atomc_shift_less((uint8_t *)wide->n, (uint8_t *)m->n, (uint8_t *)m->n, sizeof m->n);
  atomc_shift_less((uint8_t *)wide->inverse, (uint8_t *)wide->inverse, (uint8_t *)m->inverse,
                   sizeof m->inverse);
  wide->features = m->features;
}

#endif
