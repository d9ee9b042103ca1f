/* Tells memcheck that the key and the digest are undefined. It then reports each branch and each
   address that depends on them. */
#include "rsa.h"

#include "inputs.h"

#include <stdio.h>
#include <string.h>
#include <valgrind/memcheck.h>

int main(void) {
  rsa_key secret_key = key;
  uint8_t secret_digest[RSA_DIGEST_BYTES], signature[RSA_BYTES], undefined_bits = 0;
  memcpy(secret_digest, digest, sizeof digest);
  (void)VALGRIND_MAKE_MEM_UNDEFINED(&secret_key, sizeof secret_key);
  (void)VALGRIND_MAKE_MEM_UNDEFINED(secret_digest, sizeof secret_digest);

  int status = rsa_sign(signature, secret_digest, &secret_key);
  (void)VALGRIND_MAKE_MEM_DEFINED(&status, sizeof status);
  /* If the secrets did not reach the signature, memcheck has seen nothing. */
  (void)VALGRIND_GET_VBITS(signature, &undefined_bits, 1);
  if (status != 0 || undefined_bits == 0)
    return 1;
  puts(VALGRIND_COUNT_ERRORS == 0 ? "host: clean" : "host: leak");
  return 0;
}
