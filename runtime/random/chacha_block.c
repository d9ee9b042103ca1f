#include "limb.h"
#include "random.h"

ATOMC_INLINE uint32_t atomc_rotate(uint32_t word, unsigned count) {
  return word << count | word >> (32 - count);
}

ATOMC_NOT_INLINED static void atomc_quarter_round(uint32_t *first, uint32_t *second,
                                                  uint32_t *third, uint32_t *fourth) {
  uint32_t a = *first, b = *second, c = *third, d = *fourth;
  a += b;
  d = atomc_rotate(d ^ a, 16);
  c += d;
  b = atomc_rotate(b ^ c, 12);
  a += b;
  d = atomc_rotate(d ^ a, 8);
  c += d;
  b = atomc_rotate(b ^ c, 7);
  *first = a;
  *second = b;
  *third = c;
  *fourth = d;
}

/* The first four words are "expand 32-byte k". */
ATOMC_NOT_INLINED static void atomc_add_state(uint32_t *block, const uint32_t *chain) {
  block[0] += 0x61707865;
  block[1] += 0x3320646e;
  block[2] += 0x79622d32;
  block[3] += 0x6b206574;
  for (uint8_t i = 0; i < 12; i++)
    block[4 + i] += chain[i];
}

/* Bernstein's ChaCha20, as in section 2.3 of RFC 8439. */
void ATOMC_FN(chacha_block)(uint32_t *block, const uint32_t *chain) {
  for (uint8_t i = 0; i < 16; i++)
    ((volatile uint32_t *)block)[i] = 0;
  atomc_add_state(block, chain);
  for (uint8_t round = 0; round < 10; round++) {
    for (uint32_t *top = block; top < block + 4; top++)
      atomc_quarter_round(top, top + 4, top + 8, top + 12);
    atomc_quarter_round(block, block + 5, block + 10, block + 15);
    atomc_quarter_round(block + 1, block + 6, block + 11, block + 12);
    atomc_quarter_round(block + 2, block + 7, block + 8, block + 13);
    atomc_quarter_round(block + 3, block + 4, block + 9, block + 14);
  }
  atomc_add_state(block, chain);
}
