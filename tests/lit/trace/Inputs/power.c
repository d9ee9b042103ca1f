#include "s.h"

int power(uint8_t *result, const uint8_t *base, const uint8_t *exponent) {
  static const uint8_t modulus[] = {0xc5, 0x39, 0x6b, 0x4d};
  s_ctx ctx;
  return s_init(&ctx, modulus) || s_exp(&ctx, result, base, exponent);
}
