#include "p.h"

int power(uint8_t *result, const uint8_t *base, const uint8_t *exponent) {
  static const uint8_t modulus[] = {0xc5, 0x39, 0x6b, 0x4d};
  p_ctx ctx;
  return p_init(&ctx, modulus) || p_exp(&ctx, result, base, exponent);
}
