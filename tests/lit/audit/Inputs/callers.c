/* Firmware that calls generated code: `plain` declassifies the end of its loop, and `blind` does
   too, and draws random numbers. */
#include "blind.h"
#include "plain.h"

#define KEPT __attribute__((noinline, noclone))

volatile uint8_t led;

/* The audit does not know it, and so does not know the status. */
uint8_t modulus[4];

static int generator(void *state, uint8_t *out, size_t length) {
  while (length--)
    *out++ = *(volatile uint8_t *)state;
  return 0;
}

static void wipe(volatile void *object, size_t bytes) {
  while (bytes--)
    ((volatile uint8_t *)object)[bytes] = 0;
}

/* A call that fails has zeroed `shared`, so only the other way wipes it. */
int returns_early(uint8_t *out, const uint8_t *base, const uint8_t *key) {
  uint8_t shared[4];
  int status = plain(shared, base, key, modulus);
  if (status != 0)
    return status;
  status = blind(out, shared, key, modulus, generator, (void *)&led);
  wipe(shared, sizeof shared);
  if (status == BLIND_ERROR_RANDOM)
    led = 1;
  return status;
}

int tests_late(uint8_t *out, const uint8_t *base, const uint8_t *key) {
  plain_ctx ctx;
  int status = plain_init(&ctx, base);
  for (int round = 0; round < 2; round++)
    status |= plain_exp(&ctx, out + 4 * round, base, key);
  plain_wipe(&ctx);
  if (status < 0)
    led = 1;
  return status;
}

#define LEAK(name, condition)                                                                      \
  void leak_##name(uint8_t *out, const uint8_t *base, const uint8_t *key) {                        \
    const int status = plain(out, base, key, modulus);                                             \
    if (condition)                                                                                 \
      led = 1;                                                                                     \
  }

/* Its name is that of a worker, but it has no runtime. */
KEPT int mine_run_schedule(const uint8_t *key) {
  return -(int)key[0];
}

LEAK(output, status == 0 && out[0] == 7)
LEAK(failed_output, status != 0 && out[0] == 7)
LEAK(on_success, status == 0 && key[0] == 7)
LEAK(on_failure, status == PLAIN_ERROR_CHECK + 3 && key[0] == 7)
LEAK(mixed, status + key[0] == 7)
LEAK(by_name, (status & 0) + mine_run_schedule(key) != 0)

int left_on_success(uint8_t *out, const uint8_t *base, const uint8_t *key) {
  uint8_t shared[4];
  return plain(shared, base, key, modulus) + !out;
}

/* Only the result of the call that fails is zeroed. */
int left_beside_failure(uint8_t *out, const uint8_t *base, const uint8_t *key) {
  uint8_t shared[2][4];
  for (volatile int round = 0; round < 2; round++)
    if (plain(shared[1 - round], base, key, modulus) != 0)
      return !out;
  wipe(shared, sizeof shared);
  return 0;
}

/* A context holds its modulus even if that is refused. */
int left_in_context(uint8_t *out, const uint8_t *base, const uint8_t *key) {
  plain_ctx ctx;
  int status = plain_init(&ctx, key);
  if (status != 0)
    return status;
  status = plain_exp(&ctx, out, base, key);
  plain_wipe(&ctx);
  return status;
}
