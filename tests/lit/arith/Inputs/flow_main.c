/* Calls p with every secret undefined for memcheck, random bytes included. */
#include "p.h"

#include <valgrind/memcheck.h>

static void fill_secret(uint8_t *out, size_t length) {
  static uint8_t next;
  for (size_t i = 0; i < length; i++)
    out[i] = next = (uint8_t)(next * 5 + 3);
  (void)VALGRIND_MAKE_MEM_UNDEFINED(out, length);
}

#ifdef RANDOMIZED
static int draw(void *state, uint8_t *out, size_t length) {
  (void)state;
  fill_secret(out, length);
  return 0;
}
#endif

int main(void) {
  uint8_t base[P_BYTES], exponent[P_EXPONENT_BYTES], result[P_BYTES];
  fill_secret(base, sizeof base);
  fill_secret(exponent, sizeof exponent);
#if defined(RANDOMIZED)
  p(result, base, exponent, draw, NULL);
#elif defined(P_CTX_STACK_BYTES)
  p(result, base, exponent, base);
#else
  p(result, base, exponent);
#endif
  /* The secrets must have reached the result, or there was nothing to find. */
  (void)VALGRIND_GET_VBITS(result, base, sizeof result);
  return base[sizeof result - 1] ? 0 : 3;
}
