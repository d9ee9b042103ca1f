/* Tests a back end against atomc_backend.h. It needs no library, so it can run on the chip: call
   atomc_backend_conformance there. A hosted build has a main that does:

     cc conformance.c your_backend.c -o conformance && ./conformance

   MAX_BYTES is the longest modulus to try. SPARE_BYTES is what your elements need beyond it, a
   multiple of 8. With MEMCHECK, and run under valgrind, it also finds each branch and address that
   depends on a secret. */
#include "atomc_backend.h"

#ifndef MAX_BYTES
#define MAX_BYTES 40
#endif
#ifndef SPARE_BYTES
#define SPARE_BYTES 0
#endif

#ifdef MEMCHECK
#include <valgrind/memcheck.h>
#define CLASSIFY(object) (void)VALGRIND_MAKE_MEM_UNDEFINED(&(object), sizeof(object))
#define DECLASSIFY(object) (void)VALGRIND_MAKE_MEM_DEFINED(&(object), sizeof(object))
#else
#define CLASSIFY(object) (void)0
#define DECLASSIFY(object) (void)0
#endif

#define ELEMENT_BYTES(bytes) (((bytes) + 7) / 8 * 8 + SPARE_BYTES)
#define FILLER 0xa5

/* Each has room to spare, which must stay as it is. */
typedef struct {
  uint8_t byte[MAX_BYTES + 1];
} number;
typedef union {
  uint8_t byte[ELEMENT_BYTES(MAX_BYTES) + 8];
  uint64_t aligned;
} element;

typedef struct {
  atomc_backend backend;
  size_t bytes;
  number modulus;
  uint32_t random;
  /* The first requirement that was not met. */
  const char *failure;
} trial;

static void require(trial *t, int holds, const char *failure) {
  if (!holds && !t->failure)
    t->failure = failure;
}

static void fill(uint8_t *bytes, size_t count, uint8_t value) {
  while (count-- > 0)
    *(volatile uint8_t *)bytes++ = value;
}

static void copy(uint8_t *to, const uint8_t *from, size_t count) {
  while (count-- > 0)
    *(volatile uint8_t *)to++ = *from++;
}

static int same(const uint8_t *a, const uint8_t *b, size_t count) {
  while (count > 0 && a[count - 1] == b[count - 1])
    count--;
  return count == 0;
}

static int untouched(const uint8_t *bytes, size_t from, size_t to) {
  while (from < to && bytes[from] == FILLER)
    from++;
  return from == to;
}

/* The reference: schoolbook arithmetic on big-endian bytes, as plain as can be. */

/* r += sign * a. Returns the carry, or -1 for a borrow. */
static int accumulate(const trial *t, number *r, int sign, const number *a) {
  int carry = 0;
  for (size_t i = t->bytes; i-- > 0;) {
    const int sum = r->byte[i] + sign * a->byte[i] + carry;
    r->byte[i] = (uint8_t)sum;
    carry = sum < 0 ? -1 : sum > 255;
  }
  return carry;
}

/* The same modulo the modulus, for an r below it and an a that is at most it. */
static void add_to(const trial *t, number *r, int sign, const number *a) {
  int top = accumulate(t, r, sign, a);
  if (top >= 0)
    top += accumulate(t, r, -1, &t->modulus);
  if (top < 0)
    accumulate(t, r, 1, &t->modulus);
}

static void set_small(const trial *t, number *r, uint8_t value) {
  fill(r->byte, sizeof r->byte, 0);
  r->byte[t->bytes - 1] = value;
}

/* r = a * b, for any a, and a b that is at most the modulus. */
static void multiply(const trial *t, number *r, const number *a, const number *b) {
  set_small(t, r, 0);
  for (size_t bit = 0; bit < 8 * t->bytes; bit++) {
    add_to(t, r, 1, r);
    if (a->byte[bit / 8] & 0x80 >> bit % 8)
      add_to(t, r, 1, b);
  }
}

static void reduce(const trial *t, number *r, const number *a) {
  number one;
  set_small(t, &one, 1);
  multiply(t, r, a, &one);
}

/* The binary GCD with the modulus is 1. */
static int is_unit(const trial *t, const number *a) {
  number x, y, small;
  copy(x.byte, a->byte, t->bytes);
  copy(y.byte, t->modulus.byte, t->bytes);
  set_small(t, &small, 0);
  while (!same(x.byte, small.byte, t->bytes)) {
    if ((x.byte[t->bytes - 1] & 1) && accumulate(t, &x, -1, &y) < 0) {
      number smaller;
      accumulate(t, &x, 1, &y);
      copy(smaller.byte, x.byte, t->bytes);
      copy(x.byte, y.byte, t->bytes);
      copy(y.byte, smaller.byte, t->bytes);
      accumulate(t, &x, -1, &y);
    }
    for (size_t i = t->bytes; i-- > 0;)
      x.byte[i] = (uint8_t)(x.byte[i] >> 1 | (i > 0 ? x.byte[i - 1] << 7 : 0));
  }
  set_small(t, &small, 1);
  return same(y.byte, small.byte, t->bytes);
}

/* Marsaglia's xorshift. */
static uint8_t draw(trial *t) {
  t->random ^= t->random << 13;
  t->random ^= t->random >> 17;
  t->random ^= t->random << 5;
  return (uint8_t)(t->random >> 8);
}

/* Random bytes, long runs of zeros and ones, small numbers, and those next to the modulus. */
static void draw_number(trial *t, number *r) {
  const unsigned style = draw(t) % 8u;
  uint8_t run = 0xff;
  set_small(t, r, draw(t) % 4u);
  for (size_t i = 0; i < t->bytes && style < 6; i++) {
    if (style == 4 && draw(t) < 40)
      run = (uint8_t)~run;
    r->byte[i] = style < 4 ? draw(t) : run;
  }
  if (style == 6) {
    copy(r->byte, t->modulus.byte, t->bytes);
    r->byte[t->bytes - 1] ^= draw(t) % 4u;
  }
}

static void fresh(element *e) {
  fill(e->byte, sizeof e->byte, FILLER);
}

static void read_value(trial *t, number *r, const element *e) {
  fill(r->byte, sizeof r->byte, FILLER);
  atomc_backend_export(&t->backend, r->byte, e);
  DECLASSIFY(*r);
  require(t, untouched(r->byte, t->bytes, sizeof r->byte), "export writes past its bytes");
  require(t, untouched(e->byte, t->backend.element_bytes, sizeof e->byte),
          "a function writes past its element");
}

static void expect(trial *t, const element *e, const number *value, const char *failure) {
  number exported;
  read_value(t, &exported, e);
  require(t, same(exported.byte, value->byte, t->bytes), failure);
}

static void draw_element(trial *t, element *e, number *value) {
  number bytes;
  draw_number(t, &bytes);
  reduce(t, value, &bytes);
  fresh(e);
  CLASSIFY(bytes);
  atomc_backend_import(&t->backend, e, bytes.byte);
  expect(t, e, value, "import and export do not give the residue");
}

enum { ADD, SUB, MUL, SQR, HALF, INVERT, OPERATIONS };

/* r = the operation on a and b, whose values are x and y. Leaves the value of r in `value`. */
static void operate(trial *t, unsigned operation, element *r, number *value, const element *a,
                    const number *x, const element *b, const number *y) {
  const atomc_backend *backend = &t->backend;
  number check;
  if (operation == ADD || operation == SUB) {
    (operation == ADD ? atomc_backend_add : atomc_backend_sub)(backend, r, a, b);
    copy(value->byte, x->byte, t->bytes);
    add_to(t, value, operation == ADD ? 1 : -1, y);
    expect(t, r, value, operation == ADD ? "add is wrong" : "sub is wrong");
  } else if (operation == MUL) {
    atomc_backend_mul(backend, r, a, b);
    multiply(t, value, x, y);
    expect(t, r, value, "mul is wrong");
  } else if (operation == SQR) {
    atomc_backend_sqr(backend, r, a);
    multiply(t, value, x, x);
    expect(t, r, value, "sqr is wrong");
  } else if (operation == HALF) {
    atomc_backend_half(backend, r, a);
    read_value(t, &check, r);
    reduce(t, value, &check);
    expect(t, r, value, "half leaves a value that is not below the modulus");
    add_to(t, &check, 1, value);
    require(t, same(check.byte, x->byte, t->bytes), "half is wrong");
  } else {
    uint8_t unit = atomc_backend_invert(backend, r, a);
    number one, product;
    DECLASSIFY(unit);
    require(t, unit == is_unit(t, x), "invert is wrong about whether there is an inverse");
    read_value(t, &check, r);
    reduce(t, value, &check);
    expect(t, r, value, "invert leaves a value that is not below the modulus");
    set_small(t, &check, 1);
    reduce(t, &one, &check);
    multiply(t, &product, value, x);
    require(t, !unit || same(product.byte, one.byte, t->bytes), "invert is wrong");
  }
}

/* Results feed later operations, and take the place of operands in every way. */
static void try_operations(trial *t) {
  element e[3];
  number value[3], result[2];
  for (unsigned step = 0; step < 70 && !t->failure; step++) {
    const unsigned r = draw(t) % 3u, a = draw(t) % 3u, b = draw(t) % 3u;
    for (unsigned i = 0; i < 3 && step % 5 == 0; i++)
      draw_element(t, &e[i], &value[i]);
    if (step % (OPERATIONS + 1) < OPERATIONS) {
      operate(t, step % (OPERATIONS + 1), &e[r], &result[0], &e[a], &value[a], &e[b], &value[b]);
    } else {
      const unsigned r1 = (r + 1 + draw(t) % 2u) % 3, a1 = draw(t) % 3u, b1 = draw(t) % 3u;
      const unsigned squares = draw(t);
      multiply(t, &result[0], &value[a], &value[squares & 1 ? a : b]);
      multiply(t, &result[1], &value[a1], &value[squares & 2 ? a1 : b1]);
      atomc_backend_pair(&t->backend, &e[r], &e[a], squares & 1 ? NULL : &e[b], &e[r1], &e[a1],
                         squares & 2 ? NULL : &e[b1]);
      expect(t, &e[r], &result[0], "pair is wrong");
      expect(t, &e[r1], &result[1], "pair is wrong");
      copy(value[r1].byte, result[1].byte, t->bytes);
    }
    copy(value[r].byte, result[0].byte, t->bytes);
    for (unsigned i = 0; i < 3; i++)
      expect(t, &e[i], &value[i], "a function changes an operand");
  }
}

typedef union {
  uint8_t byte[ATOMC_BACKEND_STATE_ELEMENTS * ELEMENT_BYTES(MAX_BYTES) + 8];
  uint64_t aligned;
} state;

static void set_up(trial *t, state *s) {
  const size_t size = ATOMC_BACKEND_STATE_ELEMENTS * t->backend.element_bytes;
  number secret;
  copy(secret.byte, t->modulus.byte, t->bytes);
  CLASSIFY(secret);
  fill(s->byte, sizeof s->byte, FILLER);
  fill(s->byte, size, 0);
  t->backend.state = s;
  atomc_backend_setup(&t->backend, s, secret.byte);
  require(t, untouched(s->byte, size, sizeof s->byte), "setup writes past the state");
}

/* Whatever the results, it must come back. */
static void try_wiped(trial *t, state *s) {
  element a, b;
  number bytes;
  fill(s->byte, sizeof s->byte, 0);
  draw_number(t, &bytes);
  atomc_backend_import(&t->backend, &a, bytes.byte);
  atomc_backend_mul(&t->backend, &b, &a, &a);
  atomc_backend_pair(&t->backend, &a, &a, NULL, &b, &a, &b);
  atomc_backend_sqr(&t->backend, &a, &a);
  atomc_backend_add(&t->backend, &a, &a, &b);
  atomc_backend_sub(&t->backend, &a, &a, &b);
  atomc_backend_half(&t->backend, &a, &a);
  atomc_backend_invert(&t->backend, &a, &a);
  atomc_backend_export(&t->backend, bytes.byte, &a);
}

static void try_size(trial *t, size_t bytes) {
  state used, later;
  t->bytes = t->backend.modulus_bytes = bytes;
  t->backend.element_bytes = ELEMENT_BYTES(bytes);
  /* The modulus 1, a short one, all ones, and others. */
  for (unsigned kind = 0; kind < 7 && !t->failure; kind++) {
    number modulus;
    fill(t->modulus.byte, bytes, 0xff);
    draw_number(t, &modulus);
    if (kind != 2)
      fill(modulus.byte, kind == 0 ? bytes : kind == 1 ? bytes / 2 : 0, 0);
    else
      fill(modulus.byte, bytes, 0xff);
    modulus.byte[bytes - 1] |= 1;
    copy(t->modulus.byte, modulus.byte, bytes);
    set_up(t, &used);

    /* Another context is set up meanwhile, which a back end with a global modulus would not bear.
     */
    t->modulus.byte[bytes - 1] ^= 2;
    set_up(t, &later);
    t->modulus.byte[bytes - 1] ^= 2;
    t->backend.state = &used;
    try_operations(t);
  }
  try_wiped(t, &used);
}

/* Returns null if the back end passes. Otherwise it says what is wrong, and gives the length of the
   modulus at which it found that. */
const char *atomc_backend_conformance(size_t *bytes);
const char *atomc_backend_conformance(size_t *bytes) {
  trial t;
  t.random = 0x2545f491;
  t.failure = NULL;
  for (*bytes = 1;; *bytes += *bytes < 9 ? 1 : *bytes - 2) {
    if (*bytes > MAX_BYTES)
      *bytes = MAX_BYTES;
    try_size(&t, *bytes);
    if (t.failure || *bytes == MAX_BYTES)
      return t.failure;
  }
}

#if __STDC_HOSTED__
#include <stdio.h>

int main(void) {
  size_t bytes = 0;
  const char *failure = atomc_backend_conformance(&bytes);
  if (failure)
    printf("FAILED with a modulus of %lu bytes: %s\n", (unsigned long)bytes, failure);
  else
    printf("passed with moduli of up to %lu bytes\n", (unsigned long)bytes);
  return failure != NULL;
}
#endif
