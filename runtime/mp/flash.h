/* Tables of constants. On AVR an ordinary constant would take up RAM as well as flash.

   A table is defined ATOMC_IN_FLASH. ATOMC_FLASH_ADDRESS(table) has the type ATOMC_FLASH(entry's
   type). Only the functions below read through it: they copy `count` entries, from `first` on. */
#ifndef ATOMC_FLASH_H
#define ATOMC_FLASH_H

#include "limb.h"

#if defined(__AVR__) && ATOMC_LIMB_BITS == 8
#define ATOMC_IN_FLASH __attribute__((__section__(".progmem.data")))
#else
#define ATOMC_IN_FLASH
#endif

#if defined(__AVR_HAVE_ELPM__) && ATOMC_LIMB_BITS == 8
/* A pointer has 16 bits, and the linker may put a table beyond 64 KB. */
#define ATOMC_FLASH(type) uint32_t
#define ATOMC_FLASH_ADDRESS(table)                                                                 \
  __extension__({                                                                                  \
    uint16_t low;                                                                                  \
    uint8_t bank;                                                                                  \
    __asm__("ldi %A0, lo8(%2)\n\tldi %B0, hi8(%2)\n\tldi %1, hh8(%2)"                              \
            : "=d"(low), "=d"(bank)                                                                \
            : "i"(table));                                                                         \
    (uint32_t)bank << 16 | low;                                                                    \
  })

/* The count is not 0. Z+ carries into RAMPZ, at 0x3b, which is then given its old value. The sum
   is not left to the compiler, since Clang 19 subtracts the carry into its third byte. */
ATOMC_INLINE void atomc_read_bytes(uint8_t *to, uint32_t table, size_t first, size_t count) {
  uint16_t low = (uint16_t)table;
  uint8_t byte = (uint8_t)(table >> 16);
  __asm__ __volatile__("add r30, %A4\n\tadc r31, %B4\n\tadc %0, r1\n\t"
                       "in r0, 0x3b\n\tout 0x3b, %0\n"
                       "1:\n\telpm %0, Z+\n\tst X+, %0\n\tsbiw %1, 1\n\tbrne 1b\n\tout 0x3b, r0"
                       : "+r"(byte), "+w"(count), "+x"(to), "+z"(low)
                       : "r"(first)
                       : "memory");
}
#else
#define ATOMC_FLASH(type) const type *
#define ATOMC_FLASH_ADDRESS(table) (table)

ATOMC_INLINE void atomc_read_bytes(uint8_t *to, const uint8_t *table, size_t first, size_t count) {
  for (size_t i = 0; i < count; i++)
#if defined(__AVR__) && ATOMC_LIMB_BITS == 8
    __asm__("lpm %0, Z" : "=r"(to[i]) : "z"(table + first + i));
#else
    to[i] = (uint8_t)atomc_opaque(table[first + i]);
#endif
}
#endif

ATOMC_INLINE void atomc_read_limbs(atomc_limb *to, ATOMC_FLASH(atomc_limb) table, size_t first,
                                   size_t count) {
#if ATOMC_LIMB_BITS == 8
  atomc_read_bytes(to, table, first, count);
#else
  for (size_t i = 0; i < count; i++)
    to[i] = atomc_opaque(table[first + i]);
#endif
}

#endif
