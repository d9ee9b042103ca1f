/* In each, a leak in `later` lies behind something that the audit cannot follow whole. */

/* All take the same arguments, whether or not they use them. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
#include <stdint.h>

#define OUT_OF_LINE __attribute__((noinline))
#ifdef __AVR__
#define PORT (*(volatile uint8_t *)0x25)
#else
#define PORT (*(volatile uint8_t *)0x40020014)
#endif

volatile uint8_t sink;

OUT_OF_LINE void later(uint8_t value) {
  for (; value != 0; value >>= 1)
    sink = 1;
}

OUT_OF_LINE void fill(uint8_t *array, uint8_t value) {
  for (uint8_t i = 0; i < 8; i++)
    array[i] = value;
}

void secret_pointer(const uint8_t *key, uint8_t *out) {
  uint8_t a[8], b[8];
  uint8_t *volatile arrays[2] = {a, b};
  fill(arrays[key[0] & 1], key[2]);
  later(key[1]);
}

void stored_secret(const uint8_t *key, volatile uint8_t *out) {
  out[3] = 0;
  out[key[0] & 7] = 1;
  later(out[3]);
}

void peripheral(const uint8_t *key, uint8_t *out) {
  PORT = 1;
  while (PORT & 2)
    ;
  later(key[1]);
}

void trap(const uint8_t *key, uint8_t *out) {
  if (key[0] == 7)
    for (;;)
      ;
  later(key[1]);
}

/* These have no `later`. */
void one_branch(const uint8_t *key, uint8_t *out) {
  if (key[0] == 7)
    fill(out, 1);
}

void secret_call(const uint8_t *key, uint8_t *out) {
  (*(void (*const *)(void))key)();
}

void overrun_after_leak(const uint8_t *key, volatile uint8_t *out) {
  if (key[0] == 7)
    fill((uint8_t *)out, 1);
  out[9] = 0;
}

void tenth_argument(int a, int b, int c, int d, int e, int f, int g, int h, int i, int tenth) {
  later(tenth);
}

/* NOLINTEND(misc-unused-parameters) */
