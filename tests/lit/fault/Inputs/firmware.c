#include <stdint.h>

#define APART __attribute__((noinline))

static uint32_t load(const uint8_t *bytes) {
  return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static void store(uint8_t *bytes, uint32_t word) {
  for (int i = 0; i < 4; i++)
    bytes[i] = (uint8_t)(word >> (24 - 8 * i));
}

APART static uint32_t product(uint32_t a, uint32_t b, uint32_t n) {
  return a * b % n;
}

APART static uint32_t power(uint32_t m, uint32_t d, uint32_t n) {
  uint32_t result = 1;
  for (m %= n; d != 0; d >>= 1, m = product(m, m, n))
    if (d & 1)
      result = product(result, m, n);
  return result;
}

/* n = 65521 * 65519, and e = 65537. */
int sign(uint8_t *signature, const uint8_t *message) {
  const uint32_t p = 65521, q = 65519;
  const uint32_t sp = power(load(message), 30833, p);
  const uint32_t sq = power(load(message), 10345, q);
  store(signature, sq + q * product((sp + p - sq) % p, 32760, p));
  return 0;
}

void always(uint8_t *out, const uint8_t *key) {
  uint32_t r = 3;
  for (int i = 15; i >= 0; i--) {
    const uint32_t square = product(r, r, 65521);
    const uint32_t more = product(square, 3, 65521);
    r = square ^ ((square ^ more) & -(uint32_t)(key[1 - i / 8] >> i % 8 & 1));
  }
  store(out, r);
}

/* Returns 1 for success. The key passes through the output. */
int careless(volatile uint8_t *out, const uint8_t *key, unsigned length) {
  for (unsigned i = 0; i < length; i++)
    out[i] = key[i];
  for (unsigned i = 0; i < length; i++)
    out[i] = (uint8_t)(out[i] * 37 + 1);
  return 1;
}

/* The generator of secp112r1, after SEC 1's tag. */
void generator(volatile uint8_t *out) {
  static const uint8_t point[29] = {0x04, 0x09, 0x48, 0x72, 0x39, 0x99, 0x5a, 0x5e, 0xe7, 0x6b,
                                    0x55, 0xf9, 0xc2, 0xf0, 0x98, 0xa8, 0x9c, 0xe5, 0xaf, 0x87,
                                    0x24, 0xc0, 0xa2, 0x3e, 0x0e, 0x0f, 0xf7, 0x75, 0x00};
  for (unsigned i = 0; i < sizeof point; i++)
    out[i] = point[i];
}
