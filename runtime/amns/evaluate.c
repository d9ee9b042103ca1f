#include "polynomial.h"
#include "weights.h"

/* r = a number from the table, times a piece of a coefficient, over R. */
static void amns_weigh(atomc_limb *r, size_t weight, const uint8_t *piece, size_t length,
                       const atomc_modulus *m) {
  atomc_limb number[ATOMC_BELOW_LIMBS];
  uint8_t bytes[ATOMC_BYTES];
  atomc_read_bytes(bytes, ATOMC_FLASH_ADDRESS(amns_weights), ATOMC_TIMES(weight, ATOMC_BYTES),
                   ATOMC_BYTES);
  ATOMC_BELOW(load)(number, bytes, ATOMC_BYTES);
  ATOMC_BELOW(load)(r, piece, length);
  ATOMC_BELOW(mul)(r, r, number, m);
}

/* r = the residue that a stands for, over R, as a number below the prime. a need not be reduced. */
void ATOMC_FN(evaluate)(atomc_limb *r, const atomc_limb *a, const atomc_modulus *m) {
  atomc_limb term[ATOMC_BELOW_LIMBS];
  uint8_t bytes[AMNS_WORD_BITS / 8];
  size_t position = 0;
  atomc_limb limb = 0;
  bytes[0] = 1;
  size_t weight = 0;
  amns_weigh(r, weight++, bytes, 1, m);
  for (size_t i = 0; i < AMNS_N; i++) {
    for (size_t j = sizeof bytes; j-- > 0; position++) {
      if (position % ATOMC_LIMB_BYTES == 0)
        limb = a[position / ATOMC_LIMB_BYTES];
      bytes[j] = (uint8_t)limb;
      limb = (atomc_limb)(limb >> 8);
    }
    /* Adding phi / 2 makes the coefficient unsigned. */
    bytes[0] ^= 0x80;
    for (size_t j = 0; j < sizeof bytes; j += AMNS_PIECE_BYTES) {
      amns_weigh(term, weight++, bytes + j, AMNS_PIECE_BYTES, m);
      ATOMC_BELOW(add)(r, r, term, m);
    }
  }
}
