#include <stdint.h>

#define OUT_OF_LINE __attribute__((noinline))

const uint8_t table[256] = {7, 1, 4, 9};
uint8_t stored_key[4];
uint8_t initialised_key[4] = {1, 2, 3, 4};

OUT_OF_LINE void work(volatile uint8_t *out) {
  *out = 1;
}

void constant_flow(uint8_t *out, const uint8_t *key) {
  const uint8_t mask = -(key[0] & 1);
  for (int i = 0; i < 16; ++i)
    out[i] ^= key[i] & mask;
}

void secret_branch(uint8_t *out, const uint8_t *key) {
  if (key[3] > 9)
    work(out);
  work(out + 1);
}

void secret_index(uint8_t *out, const uint8_t *key) {
  *out = table[key[0]];
}

void secret_store(uint8_t *out, const uint8_t *key) {
  out[key[0] & 3] = 0;
}

void long_product(uint64_t *out, const uint64_t *key) {
  *out = key[0] * key[1];
}

void quotient(uint32_t *out, const uint32_t *key) {
  *out = key[0] / key[1];
}

void left_on_stack(const uint8_t *key) {
  volatile uint8_t copy[2];
  copy[0] = key[0];
  copy[1] = key[1];
  copy[0] = 0;
}

void secret_switch(uint8_t *out, const uint8_t *key) {
  switch (key[0] & 7) {
  case 0:
    work(out + 7); /* fall through */
  case 1:
    work(out + 2); /* fall through */
  case 2:
    work(out + 9); /* fall through */
  case 3:
    work(out + 1); /* fall through */
  case 4:
    work(out + 5); /* fall through */
  case 5:
    work(out + 3); /* fall through */
  case 6:
    work(out + 8); /* fall through */
  default:
    work(out + 4);
  }
}

/* Values, which must not be taken for pointers. */
void value_branch(uint8_t *out, unsigned bit) {
  if (bit & 4)
    work(out);
  work(out + 1);
}

uint8_t value_index(unsigned index) {
  return table[index];
}

void with_length(volatile uint8_t *out, unsigned length) {
  for (unsigned i = 0; i < length; ++i)
    out[i] = 0;
}

void global_branch(uint8_t *out) {
  if (stored_key[1])
    work(out);
  work(out + 1);
}

void initialised_branch(uint8_t *out) {
  if (initialised_key[1])
    work(out);
  work(out + 1);
}
