#include <avr/pgmspace.h>

static const uint8_t table[64] PROGMEM = {1, 2, 3};

uint8_t near_read(uint8_t index) {
  return pgm_read_byte(table + (index & 63));
}

uint8_t far_read(uint8_t index) {
  return pgm_read_byte_far(pgm_get_far_address(table) + (index & 63));
}

/* The sum does not carry into the third byte. */
uint8_t uncarried_read(uint8_t index) {
  const uint32_t start = pgm_get_far_address(table);
  return pgm_read_byte_far((start & 0xff0000) | (uint16_t)((uint16_t)start + (index & 63)));
}
