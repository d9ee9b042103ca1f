#include <stdint.h>

#ifdef __clang__
#define KEPT __attribute__((noinline))
#else
#define KEPT __attribute__((noinline, noclone))
#endif

volatile uint8_t led;

/* Long enough for the audit to remember a call of it. */
KEPT uint32_t divide(uint32_t value, uint32_t divisor) {
  for (int round = 0; round < 100; round++)
    led = 0;
  return value / divisor;
}

KEPT void first(uint32_t *out, const uint32_t *key) {
  *out = divide(*key, 7);
}

KEPT void second(uint32_t *out, const uint32_t *key) {
  *out = divide(*key, 7);
  led = 1;
}

void two_callers(uint32_t *out, const uint32_t *key) {
  first(out, key);
  second(out, key);
  led = 2;
}

KEPT int length(const uint8_t *text) {
  int count = 0;
  while (count < 32 && text[count] != 0)
    count++;
  return count;
}

int one_secret(const uint8_t *key, const uint8_t *name) {
  (void)key;
  return length(name);
}

int two_secrets(const uint8_t *key, const uint8_t *name) {
  return length(name) + length(key);
}

/* Only a path that goes round the loop 21 times reaches this leak. */
void behind(const uint8_t *key, const uint8_t *name) {
  if (length(name) == 21 && key[0] == 7)
    led = 1;
}

void stuck(const uint8_t *key, const uint8_t *name) {
  (void)key;
  if (length(name) == 21)
    *(volatile uint32_t *)0x40000000 = 1;
}

KEPT uint32_t jumps(uint32_t value) {
  return divide(value, 7);
}

void calls_and_jumps(uint32_t *out, const uint32_t *key) {
  out[0] = divide(key[0], 7);
  out[1] = jumps(key[1]);
}

/* Both leave a byte of the key in one place, and are long enough to be remembered. */
#define LEAVES(name, index)                                                                        \
  KEPT void name(const uint8_t *key) {                                                             \
    __attribute__((unused)) volatile uint8_t copy = key[index];                                    \
    for (int round = 0; round < 100; round++)                                                      \
      led = 0;                                                                                     \
  }
LEAVES(left, 0)
LEAVES(right, 1)

void either(const uint8_t *key, const uint8_t *mode) {
  if (mode[0])
    left(key);
  else
    right(key);
  if (mode[1])
    led = 1;
}

void in_turn(const uint8_t *key) {
  right(key);
  left(key);
  right(key);
  led = 1;
}
