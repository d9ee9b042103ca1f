#include "p.h"

int main(void) {
  const uint8_t base[P_BYTES] = {[7] = 2}, exponent[P_EXPONENT_BYTES] = {[7] = 5};
  uint8_t modulus[P_BYTES] = {[7] = 19}, result[P_BYTES];
  p_ctx ctx;
  if (p_init(&ctx, modulus) != 0 || p_exp(&ctx, result, base, exponent) != 0 || result[7] != 13)
    return 1;
  p_wipe(&ctx);
  if (p_exp(&ctx, result, base, exponent) != P_ERROR_MODULUS || result[7] != 0)
    return 2;
  modulus[7] = 18;
  return p(result, base, exponent, modulus) == P_ERROR_MODULUS ? 0 : 3;
}
