#include <stddef.h>
#include <stdint.h>

#define OUT_OF_LINE __attribute__((noinline))

uint8_t reveal(uint8_t test);
void *locate(void *array, size_t bytes, size_t offset);
void work(volatile uint8_t *out);
uint8_t slow_sum(const uint8_t *bytes);
uint8_t slow_double(uint8_t value);
uint8_t sum_through(const uint8_t *bytes);
uint8_t sum_of_spilled(uint32_t word, const uint8_t *other);
uint8_t double_through(uint8_t value);
void slow_copy(uint8_t *to, const uint8_t *from);
void copy_through(uint8_t *to, const uint8_t *from, uint8_t pad);

#ifdef HELPERS
OUT_OF_LINE uint8_t reveal(uint8_t test) {
  return test;
}

OUT_OF_LINE void *locate(void *array, size_t bytes, size_t offset) {
  return (uint8_t *)array + offset;
}

OUT_OF_LINE void work(volatile uint8_t *out) {
  *out = 1;
}

/* These are long enough to be remembered. */
OUT_OF_LINE uint8_t slow_sum(const uint8_t *bytes) {
  uint8_t sum = 0;
  for (volatile uint8_t i = 0; i < 64; ++i)
    sum += bytes[i % 4];
  return sum;
}

OUT_OF_LINE uint8_t slow_double(uint8_t value) {
  for (volatile uint8_t i = 0; i < 64; ++i)
    ;
  return 2 * value;
}

OUT_OF_LINE uint8_t sum_through(const uint8_t *bytes) {
  return slow_sum(bytes) + 1;
}

/* The first sum is of public bytes, and the second of a register that is only stored. */
OUT_OF_LINE uint8_t sum_of_spilled(uint32_t word, const uint8_t *other) {
  union {
    volatile uint32_t word;
    uint8_t bytes[4];
  } slot;
  slot.word = 0;
  slow_sum(slot.bytes);
  slow_sum(slot.bytes);
  slot.word = word;
  return slow_sum(slot.bytes) + slow_sum(other);
}

OUT_OF_LINE uint8_t double_through(uint8_t value) {
  slow_double(0);
  for (volatile uint8_t i = 0; i < 64; ++i)
    ;
  return slow_double(value) + 1;
}

OUT_OF_LINE void slow_copy(uint8_t *to, const uint8_t *from) {
  for (volatile uint8_t i = 0; i < 64; ++i)
    *to = *from;
}

OUT_OF_LINE void copy_through(uint8_t *to, const uint8_t *from, uint8_t pad) {
  slow_copy(to, from);
  for (volatile uint8_t i = pad; i < 64; ++i)
    ;
}

#else

static inline __attribute__((always_inline)) void branch_on(uint8_t value, uint8_t *out) {
  for (; value != 0; value >>= 1)
    work(out);
}

/* Only a secret ends it, and its round counter is 32 bits wide. */
void counted_rounds(uint8_t *out, const uint8_t *key) {
  uint32_t rounds = 0;
  for (uint8_t state = key[0]; reveal(state & 1); state = state * 5 + key[1])
    ++rounds;
  out[0] = rounds >> 24;
}

/* A public cursor, which only the secret's meaning keeps in range. */
void public_cursor(uint8_t *out, const uint8_t *key) {
  for (unsigned i = 0; reveal(key[i < 32 ? i : 0] & 1); ++i)
    if (i % 3 == 0)
      work(out);
}

/* The outer counter must stay known through the inner forks. */
void nested_loops(uint8_t *out, const uint8_t *key) {
  for (unsigned i = 0; i < 32; ++i) {
    uint8_t rounds = 0;
    for (uint8_t state = key[i]; reveal(state & 1); state >>= 1)
      ++rounds;
    if (reveal(key[i] >> 7))
      work(out + i);
    out[i] = rounds;
  }
}

void leak_in_late_round(uint8_t *out, const uint8_t *key) {
  for (uint32_t rounds = 0; reveal(key[0] & 1); ++rounds)
    if (rounds == 100000)
      branch_on(key[1], out);
}

/* The secret takes three rounds to arrive. */
void leak_down_a_pipeline(uint8_t *out, const uint8_t *key) {
  volatile uint8_t stages[3] = {0, 0, 0};
  while (reveal(key[0] & 1)) {
    branch_on(stages[2], out);
    stages[2] = stages[1];
    stages[1] = stages[0];
    stages[0] = key[1];
  }
}

void leak_after_loop(uint8_t *out, const uint8_t *key) {
  uint8_t seen = 0;
  while (reveal(key[0] & 1))
    seen = key[1];
  branch_on(seen, out);
}

void leak_beside_revealed_bit(uint8_t *out, const uint8_t *key) {
  const uint8_t byte = key[0];
  if (reveal(byte & 1))
    branch_on(byte, out);
}

/* The last call is like the others in all but the taint of what it reads. */
void leak_through_remembered_memory(uint8_t *out, const uint8_t *key) {
  uint8_t bytes[4] = {1, 2, 3, 4};
  for (volatile uint8_t i = 0; i < 4; ++i) {
    slow_sum(bytes);
    branch_on(sum_through(bytes), out);
    if (i == 2)
      bytes[3] = key[0];
  }
}

void leak_through_remembered_argument(uint8_t *out, const uint8_t *key) {
  volatile uint8_t values[4] = {0, 0, 0, key[0]};
  for (volatile uint8_t i = 0; i < 4; ++i)
    branch_on(slow_double(values[i]), out);
}

/* In these the inner call is replayed while the outer one is being recorded. */
void leak_through_spilled_argument(uint8_t *out, const uint8_t *key) {
  const uint8_t other[4] = {1, 2, 3, 4};
  volatile uint32_t words[3] = {0, 0, key[0]};
  for (volatile uint8_t i = 0; i < 3; ++i)
    branch_on(sum_of_spilled(words[i], other), out);
}

void leak_through_forwarded_argument(uint8_t *out, const uint8_t *key) {
  volatile uint8_t values[3] = {0, 0, key[0]};
  for (volatile uint8_t i = 0; i < 3; ++i)
    branch_on(double_through(values[i]), out);
}

void leak_through_remembered_store(uint8_t *out, const uint8_t *key) {
  uint8_t copy[2];
  for (volatile uint8_t i = 0; i < 4; ++i) {
    copy[0] = 0;
    /* The outer call is new the first two times, and the inner one only the first. */
    copy_through(copy, key, i == 0);
    if (i == 3)
      branch_on(copy[0], out);
  }
}

void located_store(uint8_t *out, const uint8_t *key) {
  volatile uint8_t beside = 3;
  uint8_t array[8] = {0};
  *(uint8_t *)locate(array, sizeof array, key[0] & 7) = 1;
  out[0] = array[key[1] & 7];
  branch_on(beside, out);
}

void leak_from_located_store(uint8_t *out, const uint8_t *key) {
  uint8_t array[8];
  volatile uint8_t *pointer = locate(array, sizeof array, key[0] & 7);
  *pointer = 1;
  ((volatile uint8_t *)array)[5] = 0;
  *pointer = 1;
  branch_on(((volatile uint8_t *)array)[5], out);
}

void leak_of_located_pointer(uint8_t *out, const uint8_t *key) {
  branch_on((uintptr_t)locate(out, 8, key[0] & 7), out);
}

void unlocated_store(uint8_t *out, const uint8_t *key) {
  out[key[0] & 7] = 1;
}
#endif
