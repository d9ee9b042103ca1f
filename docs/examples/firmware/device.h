/* What the firmware does with its keys. Each function returns 0, or a negative status with its
   results zeroed. No branch or address depends on a key or on a digest. */
#ifndef DEVICE_H
#define DEVICE_H

#include <stdint.h>

enum { DigestBytes = 32, P256Bytes = 32, RsaBytes = RSA_BITS / 8, PrimeBytes = (RsaBytes + 1) / 2 };

/* Big-endian numbers. dp = d mod (p - 1), dq = d mod (q - 1), and q_inverse = 1 / q mod p. */
typedef struct {
  uint8_t n[RsaBytes], e[4];
} rsa_public_key;
typedef struct {
  uint8_t p[PrimeBytes], q[PrimeBytes], dp[PrimeBytes], dq[PrimeBytes], q_inverse[PrimeBytes];
} rsa_secret_key;

/* RSASSA-PKCS1-v1_5 with SHA-256, of RFC 8017. */
int sign_rsa(uint8_t *signature, const uint8_t *digest, const rsa_secret_key *key,
             const rsa_public_key *public_key);

/* ECDSA. The signature is r and then s. */
int sign_p256(uint8_t *signature, const uint8_t *digest, const uint8_t *key);

/* Gives the point to send to the peer and the secret that both then share, and wipes the key. */
int exchange(uint8_t *point, uint8_t *shared, const uint8_t *peer_point, uint8_t *ephemeral_key);

#endif
