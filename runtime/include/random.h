/* The caller's random generator, as the driver reaches it. */
#ifndef ATOMC_RANDOM_H
#define ATOMC_RANDOM_H

#include "arith.h"

typedef int (*atomc_generator)(void *state, uint8_t *out, size_t length);

/* It lives for one call of a public function, and holds no secret. */
typedef struct atomc_random {
  atomc_generator generator;
  void *state;
  /* 1 once the generator has failed, and else 0. */
  unsigned failure;
} atomc_random;

/* A null generator counts as one that fails. */
void ATOMC_FN(random_open)(atomc_random *source, atomc_generator generator, void *state);

/* Fills `out` with secret random bytes, or with anything if the generator fails. The audit takes
   the one indirect call in this function to be the generator. */
void ATOMC_FN(draw)(uint8_t *out, size_t length, atomc_random *source);

/* A mask: whether any draw has failed. */
atomc_limb ATOMC_FN(random_failed)(const atomc_random *source);

#endif
