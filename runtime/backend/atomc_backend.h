/* The arithmetic that code compiled with --arith external calls, and that you supply: a
   coprocessor's driver, or another library. One back end serves every size and every generated
   folder.

   An element is `element_bytes` of plain memory that stand for a residue, in any form that the back
   end likes. The caller copies, selects and wipes elements as bytes, so they hold no pointers. The
   same goes for the state. Both are aligned as a limb of the target, and no more.

   Every byte of a modulus, an element and the state is secret. Only the sizes and the addresses are
   public, so no branch, address or running time may depend on anything else. A result may be the
   same memory as any operand. The caller wipes the stack, to the depth of --backend-stack; the back
   end wipes whatever else it has used.

   After a wipe the state is all zeros. Each function must then still return, with any result. */
#ifndef ATOMC_BACKEND_H
#define ATOMC_BACKEND_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ATOMC_BACKEND_VERSION 1
/* The size of the state, in elements. */
#define ATOMC_BACKEND_STATE_ELEMENTS 4

typedef struct {
  /* The length of the modulus and of any other big-endian string. */
  size_t modulus_bytes;
  /* A multiple of 8, and at least modulus_bytes. --element-bytes raises it. */
  size_t element_bytes;
  /* What atomc_backend_setup wrote. Threads may share it. */
  const void *state;
} atomc_backend;

/* Derives the state, which starts as zeros, from an odd modulus. That may start with zero bytes,
   and may be 1. */
void atomc_backend_setup(const atomc_backend *backend, void *state, const uint8_t *modulus);

/* r = the residue of the string, which may be the modulus or more. Writes every byte of r, as each
   function below does. */
void atomc_backend_import(const atomc_backend *backend, void *r, const uint8_t *bytes);
/* Writes the value of a, below the modulus. The two do not overlap. */
void atomc_backend_export(const atomc_backend *backend, uint8_t *bytes, const void *a);

/* r = a + b, a - b, a / 2, a * b and a * a. */
void atomc_backend_add(const atomc_backend *backend, void *r, const void *a, const void *b);
void atomc_backend_sub(const atomc_backend *backend, void *r, const void *a, const void *b);
void atomc_backend_half(const atomc_backend *backend, void *r, const void *a);
void atomc_backend_mul(const atomc_backend *backend, void *r, const void *a, const void *b);
void atomc_backend_sqr(const atomc_backend *backend, void *r, const void *a);

/* The two products of a || statement, for two units to compute at once: r0 = a0 * b0 and
   r1 = a1 * b1, where a null b asks for a squaring. Every operand is read before a result is
   written; r0 and r1 differ. */
void atomc_backend_pair(const atomc_backend *backend, void *r0, const void *a0, const void *b0,
                        void *r1, const void *a1, const void *b1);

/* Returns 1 if a is a unit, as everything is modulo 1, and else 0. If so r = 1 / a, and otherwise r
   is some element. */
uint8_t atomc_backend_invert(const atomc_backend *backend, void *r, const void *a);

#ifdef __cplusplus
}
#endif

#endif
