#include <stdint.h>

#define KEPT __attribute__((noinline, noclone))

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
  if (length(name) == 21)
    *(volatile uint32_t *)0x40000000 = 1;
}
