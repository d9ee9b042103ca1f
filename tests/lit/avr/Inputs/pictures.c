#include <avr/pgmspace.h>

const uint8_t first[30000] PROGMEM = {1};
const uint8_t second[30000] PROGMEM = {2};
const uint8_t third[LAST] PROGMEM = {3};

uint8_t picture_read(uint16_t index) {
  return pgm_read_byte(first + index);
}
