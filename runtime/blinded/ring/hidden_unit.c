#include "element_stream.h"

/* r = a unit that follows from the seed, for any n. It is x * z + c, where z is a power of x * y
   that holds each common prime as often as n can, and c is the largest divisor of n that is coprime
   to z. Each prime of n divides just one of the two terms. The GCD sees only z, in which y hides x.
 */
void ATOMC_FN(hidden_unit)(atomc_limb *r, const atomc_limb *seed, const atomc_context *ctx) {
  const atomc_modulus *m = &ctx->modulus;
  atomc_element_stream stream;
  atomc_limb z[ATOMC_LIMBS];
  atomc_open_element_stream(&stream, seed);
  atomc_next_element(r, &stream, ctx);
  atomc_next_element(z, &stream, ctx);
  ATOMC_FN(mul)(z, z, r, m);
  for (uint32_t power = 1; power < (uint32_t)ATOMC_BYTES << 3; power <<= 1)
    ATOMC_FN(sqr)(z, z, m);
  ATOMC_FN(mul)(r, r, z, m);

  uint8_t *const bytes = (uint8_t *)stream.words;
  ATOMC_FN(to_bytes)(bytes, z, 0, ctx);
  ATOMC_BELOW(coprime_part)(bytes, bytes, ctx);
  ATOMC_FN(from_bytes)(z, bytes, ctx);
  ATOMC_FN(add)(r, r, z, m);
}
