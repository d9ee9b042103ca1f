#include <stdint.h>

volatile uint32_t sink;

void masked(const uint8_t *key, const uint32_t *data) {
  for (uint8_t i = 0; i < 32; i++) {
    sink = *data & -(uint32_t)(key[i / 8] >> i % 8 & 1); /* <script>alert("&")</script> */
  }
}

void unused(const uint8_t *key, const uint32_t *data) {
  (void)key;
  for (uint8_t i = 0; i < 32; i++)
    sink = *data >> i;
}

/* Its way through the code depends on the data alone. */
void wandering(const uint8_t *key, const uint32_t *data) {
  (void)key;
  for (uint8_t i = *data & 15; i > 0; i--)
    sink = i;
}

/* Each share of a bit is random by itself. */
void shared(const uint32_t *key, const uint32_t *data) {
  volatile uint32_t first = *data, second = *key ^ *data;
  for (uint8_t i = 0; i < 32; i++) {
    sink = -(first >> i & 1);
    sink = 0;
    sink = -(second >> i & 1);
  }
}

void blinded(const uint32_t *mask, const uint32_t *key, const uint32_t *data) {
  uint32_t value = *data ^ *mask;
  for (uint8_t i = 32; i-- > 0;)
    sink = value = value * value * 0x9e3779b9 + (value >> 7 ^ -(*key >> i & 1));
}

/* A quarter of its masks are all ones, whatever the key. */
void skewed(const uint8_t *key, const uint32_t *data) {
  (void)key;
  for (uint32_t i = 0, value = *data; i < 1000; i++) {
    value = value * 0x2c9277b5 + 1;
    sink = (int32_t)(value & value << 1) >> 31;
  }
}
