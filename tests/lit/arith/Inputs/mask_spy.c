/* Runs p on one input with many seeds. Prints how many results there were, and then how many values
   the masked products with the given numbers took. The driver is built to call spy_product, and
   SPIED is the function that it meant. */
#include "p.h"
#include "p_rt.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SEEDS = 2500, MOST_WATCHED = 8 };
typedef uint8_t value[P_BYTES];

static value seen[1 + MOST_WATCHED][SEEDS];
static int watched[MOST_WATCHED], watched_count, seed, products;

#ifdef SHIFT_ONLY
#define CHOICES(type) type s
#else
#define CHOICES(type) type s, type t
#endif
#define NOTHING

void spy_product(atomc_limb *r, const atomc_limb *a, const atomc_limb *b, CHOICES(atomc_limb),
                 const atomc_modulus *m) {
  SPIED(r, a, b, CHOICES(NOTHING), m);
  for (int i = 0; i < watched_count; i++)
    if (watched[i] == products)
      p_rt_amns_to_bytes(seen[1 + i][seed], r, 0, (const atomc_context *)m);
  products++;
}

static int draw(void *state, uint8_t *out, size_t length) {
  uint64_t *x = state;
  for (size_t i = 0; i < length; i++) {
    *x = *x * 6364136223846793005u + 1442695040888963407u;
    out[i] = (uint8_t)(*x >> 56);
  }
  return 0;
}

static int compare(const void *a, const void *b) {
  return memcmp(a, b, sizeof(value));
}

/* The arguments are the base in hexadecimal, then the numbers. */
int main(int argc, char **argv) {
  uint8_t base[P_BYTES], exponent[P_EXPONENT_BYTES];
  uint64_t state = 1;
  for (size_t i = 0; i < P_BYTES; i++)
    sscanf(argv[1] + 2 * i, "%2hhx", &base[i]);
  memset(exponent, 0xa7, sizeof exponent);
  for (watched_count = 0; watched_count < argc - 2; watched_count++)
    watched[watched_count] = atoi(argv[2 + watched_count]);
  for (seed = 0; seed < SEEDS; seed++) {
    products = 0;
    if (p(seen[0][seed], base, exponent, draw, &state) != 0)
      return 1;
  }
  for (int i = 0; i <= watched_count; i++) {
    int distinct = 1;
    qsort(seen[i], SEEDS, sizeof(value), compare);
    for (int j = 1; j < SEEDS; j++)
      distinct += compare(seen[i][j - 1], seen[i][j]) != 0;
    printf("%d%c", distinct, i < watched_count ? ' ' : '\n');
  }
  return 0;
}
