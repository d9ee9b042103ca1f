/* The ATmega2560 has no random generator. This is Needham and Wheeler's XTEA in counter mode, under
   a secret seed that each chip must have for itself. A count of the starts in EEPROM keeps the
   stream from repeating, so draw a new seed whenever the EEPROM is erased. */
#include "../board.h"

#include "seed.h"

#include <avr/eeprom.h>

static void encrypt(uint32_t block[2]) {
  uint32_t sum = 0;
  for (uint8_t round = 0; round < 32; round++) {
    block[0] += (((block[1] << 4) ^ (block[1] >> 5)) + block[1]) ^ (sum + seed[sum & 3]);
    sum += 0x9e3779b9;
    block[1] += (((block[0] << 4) ^ (block[0] >> 5)) + block[0]) ^ (sum + seed[(sum >> 11) & 3]);
  }
}

int board_random(void *unused, uint8_t *out, size_t length) {
  static uint32_t EEMEM stored_starts;
  static uint32_t starts, blocks;
  uint32_t block[2];
  (void)unused;
  for (size_t i = 0; i < length; i++) {
    if (i % sizeof block == 0) {
      if (blocks == 0) {
        starts = eeprom_read_dword(&stored_starts) + 1;
        eeprom_update_dword(&stored_starts, starts);
      }
      block[0] = starts;
      block[1] = blocks++;
      encrypt(block);
    }
    out[i] = ((const uint8_t *)block)[i % sizeof block];
  }
  return 0;
}
