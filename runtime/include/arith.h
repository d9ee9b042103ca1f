/* The arithmetic that a generated driver calls: the functions below, and those of kernels.h.

   An element is a residue modulo n, held as a number (kernels.h) in Montgomery form and below n.
   On elements the kernels mul, sqr, add, sub and half are the ring's operations, and copy, cmov,
   cswap and gather move them. A kernel's modulus is `&ctx->modulus`, at the context's own address.

   The including file also defines ATOMC_BYTES, the length of the modulus and of a base as
   big-endian byte strings. Every limb, byte and mask is secret; pointers and lengths are public.
   A result may be the same array as any operand. These functions leave secrets in the dead stack,
   which wipe_stack clears. */
#ifndef ATOMC_ARITH_H
#define ATOMC_ARITH_H

#include "kernels.h"

/* Nothing but limbs, so a public header may declare it as an array of them. */
typedef struct {
  atomc_modulus modulus;
  /* R^2 mod n. */
  atomc_limb r_squared[ATOMC_LIMBS];
  /* A mask: whether the modulus was odd. It is zero in a wiped context too. */
  atomc_limb valid;
} atomc_context;

/* Sets up a context from ATOMC_BYTES bytes, which may start with zeros. An even modulus clears
   ctx->valid and is replaced by R - 1, so that the same code runs. */
void ATOMC_FN(setup)(atomc_context *ctx, const uint8_t *modulus);

/* Sets up a context for the public modulus that was fixed at compile time. */
void ATOMC_FN(setup_fixed)(atomc_context *ctx);

/* r = the residue of ATOMC_BYTES bytes, whatever their value. */
void ATOMC_FN(from_bytes)(atomc_limb *r, const uint8_t *bytes, const atomc_context *ctx);

/* r = the residue of one limb: 0, 1 or another small literal. */
void ATOMC_FN(from_limb)(atomc_limb *r, atomc_limb value, const atomc_context *ctx);

/* r = the residue of a big-endian integer of any length. */
void ATOMC_FN(from_integer)(atomc_limb *r, const uint8_t *bytes, size_t length,
                            const atomc_context *ctx);

/* Writes the value of a as ATOMC_BYTES bytes, or zeros if the mask `error` is set. */
void ATOMC_FN(to_bytes)(uint8_t *bytes, const atomc_limb *a, atomc_limb error,
                        const atomc_context *ctx);

/* r = -a. */
void ATOMC_FN(negate)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx);

/* A mask: whether a = b. */
atomc_limb ATOMC_FN(equal)(const atomc_limb *a, const atomc_limb *b, const atomc_context *ctx);

/* Returns a mask: whether a is a unit, as everything is modulo 1. If so r = 1 / a, and otherwise
   r is some element. */
atomc_limb ATOMC_FN(invert)(atomc_limb *r, const atomc_limb *a, const atomc_context *ctx);

/* Writes n / gcd(a, n) for the number a of ATOMC_BYTES bytes, as that many bytes. Returns a mask:
   whether a is a unit. It reads no element, so it serves every arithmetic modulo a number. */
atomc_limb ATOMC_FN(coprime_part)(uint8_t *part, const uint8_t *bytes, const atomc_context *ctx);

/* r = a * b * g^s, and that times f^t, for a secret s below 8 and t below 2. g and f are two units
   of the arithmetic's choice. */
void ATOMC_FN(mul_shifted)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b, atomc_limb s,
                           const atomc_modulus *m);
void ATOMC_FN(mul_masked)(atomc_limb *r, const atomc_limb *a, const atomc_limb *b, atomc_limb s,
                          atomc_limb t, const atomc_modulus *m);

/* Zeroes an object, in a way that no compiler removes. */
void ATOMC_FN(zeroize)(void *object, size_t bytes);

/* Zeroes the ATOMC_WIPE_BYTES of stack below the caller's frame, and with assembly kernels the
   scratch registers too. A public function holds no secret in its own frame: it calls a worker
   that is not inlined, then this. */
void ATOMC_FN(wipe_stack)(void);

#endif
