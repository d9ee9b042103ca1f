#include "rsa.h"

/* What stands before a SHA-256 digest: the zero that ends the padding, and DER's DigestInfo. */
static const uint8_t digest_info[] = {0x00, 0x30, 0x31, 0x30, 0x0d, 0x06, 0x09, 0x60, 0x86, 0x48,
                                      0x01, 0x65, 0x03, 0x04, 0x02, 0x01, 0x05, 0x00, 0x04, 0x20};

enum {
  DigestAt = RSA_BYTES - RSA_DIGEST_BYTES,
  DigestInfoAt = DigestAt - (int)sizeof digest_info,
};
typedef char the_padding_has_eight_bytes[DigestInfoAt >= 2 + 8 ? 1 : -1];

static void encode(uint8_t *message, const uint8_t *digest) {
  message[0] = 0;
  message[1] = 1;
  for (size_t i = 2; i < RSA_BYTES; i++)
    message[i] = i >= DigestAt       ? digest[i - DigestAt]
                 : i >= DigestInfoAt ? digest_info[i - DigestInfoAt]
                                     : 0xff;
}

static void wipe(volatile void *object, size_t bytes) {
  for (size_t i = 0; i < bytes; i++)
    ((volatile uint8_t *)object)[i] = 0;
}

/* No status but the last is read: a step that fails gives zeros, which the check then refuses. */
int rsa_sign(uint8_t *signature, const uint8_t *digest, const rsa_key *key) {
  struct {
    union {
      half_ctx prime;
      full_ctx n;
    } modulo;
    uint8_t message[FULL_BYTES], s[FULL_BYTES], t[FULL_BYTES];
    uint8_t sq[HALF_BYTES], h[HALF_BYTES];
  } w;
  half_ctx *const prime = &w.modulo.prime;
  full_ctx *const n = &w.modulo.n;
  encode(w.message, digest);

  /* sq = message ** dq mod q */
  half_init(prime, key->q);
  half_reduce(prime, w.sq, w.message, FULL_BYTES);
  half_exp(prime, w.sq, w.sq, key->dq);

  /* h = (message ** dp - sq) / q mod p */
  half_init(prime, key->p);
  half_reduce(prime, w.h, w.message, FULL_BYTES);
  half_exp(prime, w.h, w.h, key->dp);
  half_sub(prime, w.h, w.h, w.sq);
  half_mul(prime, w.h, w.h, key->q_inverse);

  /* Garner's recombination: s = h * q + sq, which is below n. */
  full_init(n, key->n);
  full_reduce(n, w.s, w.h, HALF_BYTES);
  full_reduce(n, w.t, key->q, HALF_BYTES);
  full_mul(n, w.s, w.s, w.t);
  full_reduce(n, w.t, w.sq, HALF_BYTES);
  full_add(n, w.s, w.s, w.t);

  /* An s that is wrong modulo one prime gives away the other (Boneh, DeMillo and Lipton; Lenstra).
     The message is encoded again, in case the fault was in it. */
  full_exp(n, w.t, w.s, key->e);
  encode(w.message, digest);
  const int status = full_release(n, signature, w.s, w.t, w.message);
  wipe(&w, sizeof w);
  return status;
}
