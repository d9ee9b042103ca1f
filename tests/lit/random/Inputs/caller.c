/* Calls p, a randomized schedule of 64 bits, with generators that work and that fail. */
#include "p.h"

#include <stdio.h>
#include <valgrind/memcheck.h>

/* Fails once, when the count in `state` runs out. */
static int generate(void *state, uint8_t *out, size_t length) {
  int *left = state;
  for (size_t i = 0; i < length; i++)
    out[i] = (uint8_t)(*left * 0x6d + (int)i * 0x35);
  (void)VALGRIND_MAKE_MEM_UNDEFINED(out, length);
  return (*left)-- == 0 ? 0x100 : 0;
}

static void show(const char *title, int status, uint8_t *result) {
  (void)VALGRIND_MAKE_MEM_DEFINED(&status, sizeof status);
  (void)VALGRIND_MAKE_MEM_DEFINED(result, P_BYTES);
  printf("%s: %s %d\n", title,
         status == P_ERROR_RANDOM ? "failed"
         : status                 ? "other"
                                  : "ok",
         result[P_BYTES - 1]);
}

int main(void) {
  const uint8_t base[P_BYTES] = {[7] = 5}, exponent[P_EXPONENT_BYTES] = {[7] = 3};
  const uint8_t modulus[P_BYTES] = {[7] = 101};
  uint8_t result[P_BYTES];
  int left = 1 << 20;
  show("good", p(result, base, exponent, modulus, generate, &left), result);
  left = 0;
  show("first", p(result, base, exponent, modulus, generate, &left), result);
  show("null", p(result, base, exponent, modulus, NULL, NULL), result);

  p_ctx ctx;
  p_init(&ctx, modulus);
  left = 0;
  show("two steps", p_exp(&ctx, result, base, exponent, generate, &left), result);
  show("again", p_exp(&ctx, result, base, exponent, generate, &left), result);
  p_wipe(&ctx);
  return 0;
}
