/* The caller's random generator, as the driver reaches it. */
#ifndef ATOMC_RANDOM_H
#define ATOMC_RANDOM_H

#include "arith.h"

/* The parts of an operation share these types. */
#ifndef ATOMC_RANDOM_TYPES
#define ATOMC_RANDOM_TYPES
typedef int (*atomc_generator)(void *state, uint8_t *out, size_t length);

/* It lives for one call of a public function, and holds no secret. */
typedef struct atomc_random {
  atomc_generator generator;
  void *state;
  /* 1 once the generator has failed, and else 0. */
  unsigned failure;
} atomc_random;
#endif

/* A null generator counts as one that fails. */
void ATOMC_FN(random_open)(atomc_random *source, atomc_generator generator, void *state);

/* Fills `out` with secret random bytes, or with anything if the generator fails. The audit takes
   the one indirect call in this function to be the generator. */
void ATOMC_FN(draw)(uint8_t *out, size_t length, atomc_random *source);

/* A mask: whether any draw has failed. */
atomc_limb ATOMC_FN(random_failed)(const atomc_random *source);

/* A hedged draw is a cascade of ChaCha20's block function. Its chain is eight words of key and four
   of input, and each step makes half of their block the next key. The generator's bytes and a label
   give the first key. Secrets are XORed into a key, which a sound generator thus makes new in each
   call. Other operands go through the input, and so the value differs with each of them, and stays
   secret, even if the generator is stuck. Every length is fixed, so no message begins another. */

/* block = the sixteen words for a chain. */
void ATOMC_FN(chacha_block)(uint32_t *block, const uint32_t *chain);

/* Moves on to the next key, with an input of zeros. */
void ATOMC_FN(hedge_step)(uint32_t *chain);

/* From 32 fresh bytes, and a label of 16. */
void ATOMC_FN(scalar_hedge_open)(uint32_t *chain, const uint8_t *fresh, const uint8_t *label);

/* Takes the low words of a scalar: by the key if `width` is 8, and by the input if it is 4. */
void ATOMC_FN(scalar_hedge_absorb)(uint32_t *chain, const atomc_limb *a, size_t words,
                                   size_t width);

/* Fills a scalar with the key's stream. */
void ATOMC_FN(scalar_hedge_squeeze)(atomc_limb *r, size_t size, uint32_t *chain);

#endif
