#include <stddef.h>
#include <stdint.h>

int public_key(uint8_t *point, const uint8_t *key, int (*random)(void *, uint8_t *, size_t),
               void *state);

static int count(void *state, uint8_t *out, size_t length) {
  uint32_t *counter = state;
  while (length-- > 0)
    *out++ = (uint8_t)((*counter = *counter * 1664525 + 1013904223) >> 24);
  return 0;
}

int entry(uint8_t *point, const uint8_t *key) {
  uint32_t counter = 1;
  return public_key(point, key, count, &counter);
}
