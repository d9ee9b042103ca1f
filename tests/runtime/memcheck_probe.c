/* Calls all of the runtime on values that memcheck takes as undefined, so that it reports every
   branch and address that depends on them. With an argument, it leaks on purpose. */
#include "arith.h"

#include <valgrind/memcheck.h>

enum { TABLE_SIZE = 5 };

static struct {
  uint8_t bytes[3 * ATOMC_BYTES];
  atomc_limb mask;
  size_t index;
} secret;

static atomc_context ctx;
static atomc_limb a[ATOMC_LIMBS];
static atomc_limb b[ATOMC_LIMBS];
static atomc_limb table[TABLE_SIZE * ATOMC_LIMBS];

int main(int argc, char **argv) {
  const atomc_modulus *m = &ctx.modulus;
  (void)argv;
  VALGRIND_MAKE_MEM_UNDEFINED(&secret, sizeof secret);
  VALGRIND_MAKE_MEM_UNDEFINED(table, sizeof table);

  ATOMC_FN(setup)(&ctx, secret.bytes);
  ATOMC_FN(from_bytes)(a, secret.bytes, &ctx);
  ATOMC_FN(from_integer)(b, secret.bytes, sizeof secret.bytes, &ctx);
  ATOMC_FN(sqr)(a, a, m);
  ATOMC_FN(negate)(a, a, &ctx);
  ATOMC_FN(cmov)(a, b, ATOMC_FN(equal)(a, b, &ctx));
  ATOMC_FN(gather)(b, table, TABLE_SIZE, secret.index, m);
  ATOMC_FN(mul)(a, a, b, m);
  ATOMC_FN(from_limb)(b, ATOMC_FN(invert)(a, a, &ctx), &ctx);
  ATOMC_FN(to_bytes)(secret.bytes, a, secret.mask, &ctx);
  if (argc > 1)
    ATOMC_FN(copy)(a, table + secret.bytes[0] % 2);
  ATOMC_FN(zeroize)(&ctx, sizeof ctx);
  ATOMC_FN(wipe_stack)();
  return 0;
}
