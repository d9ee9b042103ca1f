/* RSASSA-PKCS1-v1_5 signatures with SHA-256 (RFC 8017), by the Chinese remainder theorem. */
#ifndef RSA_H
#define RSA_H

#include "full.h"
#include "half.h"

#define RSA_BYTES FULL_BYTES
#define RSA_DIGEST_BYTES 32

/* Big-endian numbers. dp = d mod (p - 1), dq = d mod (q - 1), and q_inverse = 1 / q mod p. */
typedef struct {
  uint8_t n[FULL_BYTES], e[FULL_EXPONENT_BYTES];
  uint8_t p[HALF_BYTES], q[HALF_BYTES], dp[HALF_BYTES], dq[HALF_BYTES], q_inverse[HALF_BYTES];
} rsa_key;

/* Returns 0, or a negative status with the signature zeroed: FULL_ERROR_CHECK after a fault or with
   a damaged key. No branch or address depends on the key or on the digest. */
int rsa_sign(uint8_t *signature, const uint8_t *digest, const rsa_key *key);

#endif
