/* A back end for --arith external on GMP's side-channel silent functions. Link it with -lgmp.

   An element is in Montgomery form. mpn_sec_div_r would be shorter, but needs the top limb of the
   modulus to be nonzero, and the length of the modulus is secret. Operands are copied in and
   results out, as a coprocessor's driver would do. */
#include "atomc_backend.h"

#include <gmp.h>
#include <string.h>

/* The numbers in the state. */
enum { MODULUS, NEGATED_INVERSE, R_SQUARED };

static mp_size_t limbs_of(const atomc_backend *backend) {
  return (mp_size_t)(backend->element_bytes / sizeof(mp_limb_t));
}

static void fetch(const atomc_backend *backend, mp_limb_t *r, const void *from) {
  memcpy(r, from, backend->element_bytes);
}

static void fetch_state(const atomc_backend *backend, mp_limb_t *r, size_t which) {
  fetch(backend, r, (const uint8_t *)backend->state + which * backend->element_bytes);
}

static void deliver(const atomc_backend *backend, void *to, const mp_limb_t *a) {
  memcpy(to, a, backend->element_bytes);
}

static void read_bytes(const atomc_backend *backend, mp_limb_t *r, const uint8_t *bytes) {
  mpn_zero(r, limbs_of(backend));
  for (size_t i = 0; i < backend->modulus_bytes; i++)
    r[i / sizeof *r] |= (mp_limb_t)bytes[backend->modulus_bytes - 1 - i] << 8 * (i % sizeof *r);
}

/* r = r mod m, where r has the bit `top` above it and is below 2m. */
static void trim(mp_limb_t *r, mp_limb_t top, const mp_limb_t *m, mp_size_t n) {
  const mp_limb_t borrow = mpn_cnd_sub_n(1, r, r, m, n);
  mpn_cnd_add_n(borrow & ~top, r, r, m, n);
}

/* r = r / 2 mod m. */
static void halve(mp_limb_t *r, const mp_limb_t *m, mp_size_t n) {
  const mp_limb_t top = mpn_cnd_add_n(r[0] & 1, r, r, m, n);
  mpn_rshift(r, r, n, 1);
  r[n - 1] |= top << (GMP_NUMB_BITS - 1);
}

/* r = a * b / R, or the square of a if b is null. */
static void product(const atomc_backend *backend, mp_limb_t *r, const mp_limb_t *a,
                    const mp_limb_t *b) {
  const mp_size_t n = limbs_of(backend);
  mp_limb_t t[2 * n], q[2 * n], multiple[2 * n], constant[n];
  mp_limb_t scratch[mpn_sec_mul_itch(n, n) + mpn_sec_sqr_itch(n) + 1];
  if (b)
    mpn_sec_mul(t, a, n, b, n, scratch);
  else
    mpn_sec_sqr(t, a, n, scratch);
  fetch_state(backend, constant, NEGATED_INVERSE);
  mpn_sec_mul(q, t, n, constant, n, scratch);
  fetch_state(backend, constant, MODULUS);
  mpn_sec_mul(multiple, q, n, constant, n, scratch);
  trim(t + n, mpn_cnd_add_n(1, t, t, multiple, 2 * n), constant, n);
  mpn_copyi(r, t + n, n);
}

static void multiply(const atomc_backend *backend, mp_limb_t *r, const void *a, const void *b) {
  mp_limb_t other[limbs_of(backend)];
  fetch(backend, r, a);
  if (b)
    fetch(backend, other, b);
  product(backend, r, r, b ? other : NULL);
}

/* r = a * R. */
static void enter(const atomc_backend *backend, void *r, mp_limb_t *a) {
  mp_limb_t r_squared[limbs_of(backend)];
  fetch_state(backend, r_squared, R_SQUARED);
  product(backend, a, a, r_squared);
  deliver(backend, r, a);
}

/* r = a / R. */
static void leave(const atomc_backend *backend, mp_limb_t *r, const void *a) {
  mp_limb_t one[limbs_of(backend)];
  mpn_zero(one, limbs_of(backend));
  one[0] = 1;
  multiply(backend, r, a, one);
}

void atomc_backend_setup(const atomc_backend *backend, void *state, const uint8_t *modulus) {
  const mp_size_t n = limbs_of(backend);
  const size_t bits = 8 * backend->element_bytes;
  mp_limb_t m[n], x[n], inverse[n];
  read_bytes(backend, m, modulus);
  deliver(backend, state, m);

  /* Halving 1 adds the multiple of m that clears its low bits: -1/m, a bit at a time. */
  mpn_zero(x, n);
  mpn_zero(inverse, n);
  x[0] = 1;
  for (size_t i = 0; i < bits; i++) {
    inverse[i / GMP_NUMB_BITS] |= (x[0] & 1) << i % GMP_NUMB_BITS;
    halve(x, m, n);
  }
  deliver(backend, (uint8_t *)state + NEGATED_INVERSE * backend->element_bytes, inverse);

  mpn_zero(x, n);
  x[0] = 1;
  trim(x, 0, m, n);
  for (size_t i = 0; i < 2 * bits; i++)
    trim(x, mpn_cnd_add_n(1, x, x, x, n), m, n);
  deliver(backend, (uint8_t *)state + R_SQUARED * backend->element_bytes, x);
}

void atomc_backend_import(const atomc_backend *backend, void *r, const uint8_t *bytes) {
  mp_limb_t x[limbs_of(backend)];
  read_bytes(backend, x, bytes);
  enter(backend, r, x);
}

void atomc_backend_export(const atomc_backend *backend, uint8_t *bytes, const void *a) {
  mp_limb_t x[limbs_of(backend)];
  leave(backend, x, a);
  for (size_t i = 0; i < backend->modulus_bytes; i++)
    bytes[backend->modulus_bytes - 1 - i] = (uint8_t)(x[i / sizeof *x] >> 8 * (i % sizeof *x));
}

void atomc_backend_add(const atomc_backend *backend, void *r, const void *a, const void *b) {
  const mp_size_t n = limbs_of(backend);
  mp_limb_t x[n], y[n], m[n];
  fetch(backend, x, a);
  fetch(backend, y, b);
  fetch_state(backend, m, MODULUS);
  trim(x, mpn_cnd_add_n(1, x, x, y, n), m, n);
  deliver(backend, r, x);
}

void atomc_backend_sub(const atomc_backend *backend, void *r, const void *a, const void *b) {
  const mp_size_t n = limbs_of(backend);
  mp_limb_t x[n], y[n], m[n];
  fetch(backend, x, a);
  fetch(backend, y, b);
  fetch_state(backend, m, MODULUS);
  mpn_cnd_add_n(mpn_cnd_sub_n(1, x, x, y, n), x, x, m, n);
  deliver(backend, r, x);
}

void atomc_backend_half(const atomc_backend *backend, void *r, const void *a) {
  const mp_size_t n = limbs_of(backend);
  mp_limb_t x[n], m[n];
  fetch(backend, x, a);
  fetch_state(backend, m, MODULUS);
  halve(x, m, n);
  deliver(backend, r, x);
}

void atomc_backend_mul(const atomc_backend *backend, void *r, const void *a, const void *b) {
  mp_limb_t x[limbs_of(backend)];
  multiply(backend, x, a, b);
  deliver(backend, r, x);
}

void atomc_backend_sqr(const atomc_backend *backend, void *r, const void *a) {
  atomc_backend_mul(backend, r, a, NULL);
}

/* There is one unit here. With two, start both, and then wait for both. */
void atomc_backend_pair(const atomc_backend *backend, void *r0, const void *a0, const void *b0,
                        void *r1, const void *a1, const void *b1) {
  mp_limb_t first[limbs_of(backend)], second[limbs_of(backend)];
  multiply(backend, first, a0, b0);
  multiply(backend, second, a1, b1);
  deliver(backend, r0, first);
  deliver(backend, r1, second);
}

uint8_t atomc_backend_invert(const atomc_backend *backend, void *r, const void *a) {
  const mp_size_t n = limbs_of(backend);
  mp_limb_t x[n], m[n], inverse[n], scratch[mpn_sec_invert_itch(n)];
  leave(backend, x, a);
  fetch_state(backend, m, MODULUS);
  const int unit = mpn_sec_invert(inverse, x, m, n, 16 * backend->modulus_bytes, scratch);
  enter(backend, r, inverse);
  return (uint8_t)unit;
}
