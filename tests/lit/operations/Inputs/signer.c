/* Calls ecdsa_sign and ec_public_key on a curve of 112 bits, with every secret undefined for
   memcheck. */
#include "public_key.h"
#include "sign.h"

#include <stdio.h>
#include <string.h>
#include <valgrind/memcheck.h>

/* Always gives this byte, and fails at the draw with this number. */
typedef struct {
  uint8_t byte;
  int failing;
} stuck;

static int generate(void *state, uint8_t *out, size_t length) {
  stuck *generator = state;
  memset(out, generator->byte, length);
  (void)VALGRIND_MAKE_MEM_UNDEFINED(out, length);
  return --generator->failing == 0;
}

typedef struct {
  int status;
  uint8_t bytes[SIGN_SIGNATURE_BYTES];
} signature;

/* The result takes the place of the digest, of the key, or of neither. */
static signature sign_with(uint8_t key, uint8_t digest, stuck generator, int overlapped) {
  uint8_t in[3][SIGN_SIGNATURE_BYTES] = {{[3] = digest}, {[SIGN_KEY_BYTES - 1] = key}, {1, 2, 3}};
  signature made;
  (void)VALGRIND_MAKE_MEM_UNDEFINED(in, sizeof in);
  made.status = sign(in[overlapped], in[0], 20, in[1], generate, &generator);
  memcpy(made.bytes, in[overlapped], sizeof made.bytes);
  (void)VALGRIND_MAKE_MEM_DEFINED(&made, sizeof made);
  return made;
}

static int is_zero(const uint8_t *bytes, size_t length) {
  return bytes[0] == 0 && memcmp(bytes, bytes + 1, length - 1) == 0;
}

static void compare(const char *what, signature one, signature other, size_t length) {
  printf("%s: %d %d %s\n", what, one.status, other.status,
         memcmp(one.bytes, other.bytes, length) == 0 ? "same" : "different");
}

int main(void) {
  const stuck zeros = {0, 0}, ones = {0xff, 0};
  const signature first = sign_with(5, 7, zeros, 2);
  compare("over the digest", first, sign_with(5, 7, zeros, 0), SIGN_SIGNATURE_BYTES);
  compare("over the key", first, sign_with(5, 7, zeros, 1), SIGN_SIGNATURE_BYTES);
  /* r tells the nonce. */
  compare("another key", first, sign_with(6, 7, zeros, 2), SIGN_KEY_BYTES);
  compare("another digest", first, sign_with(5, 8, zeros, 2), SIGN_KEY_BYTES);
  compare("other bytes", first, sign_with(5, 7, ones, 2), SIGN_KEY_BYTES);

  printf("failing draws:");
  for (int draw = 1;; draw++) {
    const signature failed = sign_with(5, 7, (stuck){0, draw}, 2);
    if (failed.status == 0)
      break;
    printf(" %s", failed.status == SIGN_ERROR_RANDOM && is_zero(failed.bytes, sizeof failed.bytes)
                      ? "refused"
                      : "WRONG");
  }
  const signature bad = sign_with(0, 7, zeros, 2);
  printf("\nno key: %d %d\n", bad.status == SIGN_ERROR_KEY, is_zero(bad.bytes, sizeof bad.bytes));

  uint8_t key[PUBLIC_KEY_KEY_BYTES] = {1, 2, 3}, point[PUBLIC_KEY_POINT_BYTES] = {4, 5, 6};
  const int status = public_key(point, key, NULL, NULL);
  printf("no generator: %d %d\n", status, is_zero(point, sizeof point));
  public_key_wipe(key, sizeof key);
  printf("wiped: %d\n", is_zero(key, sizeof key));
  return 0;
}
