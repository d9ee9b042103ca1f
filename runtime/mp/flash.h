/* Tables of constant limbs. On AVR an ordinary constant would take up RAM as well as flash. */
#ifndef ATOMC_FLASH_H
#define ATOMC_FLASH_H

#include "limb.h"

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

#endif
