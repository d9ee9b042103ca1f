/* Tells memcheck that the keys and the digest are undefined. It then reports each branch and each
   address that depends on them. */
#include "device.h"

#include "ec_public_key.h"
#include "ecdh.h"
#include "inputs.h"

#include <stdio.h>
#include <string.h>
#include <valgrind/memcheck.h>

static void *secret(void *copy, const void *value, size_t length) {
  memcpy(copy, value, length);
  (void)VALGRIND_MAKE_MEM_UNDEFINED(copy, length);
  return copy;
}

static int public_status(int status) {
  (void)VALGRIND_MAKE_MEM_DEFINED(&status, sizeof status);
  return status;
}

/* device.c branches on these two statuses, as it may. The linker sends its calls here. */
typedef int generator(void *, uint8_t *, size_t);
__typeof__(ec_public_key) __real_ec_public_key;
__typeof__(ecdh) __real_ecdh;

int __wrap_ec_public_key(uint8_t *point, const uint8_t *key, generator *random, void *state) {
  return public_status(__real_ec_public_key(point, key, random, state));
}

int __wrap_ecdh(uint8_t *x, const uint8_t *peer, const uint8_t *key, generator *random,
                void *state) {
  return public_status(__real_ecdh(x, peer, key, random, state));
}

/* If the secrets did not reach the result, memcheck has seen nothing. */
static int worked(int status, const uint8_t *result) {
  uint8_t undefined_bits = 0;
  (void)VALGRIND_GET_VBITS(result, &undefined_bits, 1);
  return public_status(status) == 0 && undefined_bits != 0;
}

int main(void) {
  rsa_secret_key rsa;
  uint8_t hidden[DigestBytes], key[P256Bytes], out[RsaBytes], shared[P256Bytes];
  secret(hidden, digest, sizeof hidden);
  if (!worked(sign_rsa(out, hidden, secret(&rsa, &rsa_key, sizeof rsa), &rsa_public), out) ||
      !worked(sign_p256(out, hidden, secret(key, ec_key, sizeof key)), out) ||
      !worked(exchange(out, shared, peer_point, key), shared))
    return 1;
  puts(VALGRIND_COUNT_ERRORS == 0 ? "host: clean" : "host: leak");
  return 0;
}
