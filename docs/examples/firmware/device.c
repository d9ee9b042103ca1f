#include "device.h"

#include "board.h"
#include "ec_public_key.h"
#include "ecdh.h"
#include "ecdsa_sign.h"
#include "rsa_private.h"

#include <string.h>

/* What stands before a SHA-256 digest: the zero that ends the padding, and DER's DigestInfo. */
static const uint8_t digest_info[] = {0x00, 0x30, 0x31, 0x30, 0x0d, 0x06, 0x09, 0x60, 0x86, 0x48,
                                      0x01, 0x65, 0x03, 0x04, 0x02, 0x01, 0x05, 0x00, 0x04, 0x20};

enum { DigestAt = RsaBytes - DigestBytes, DigestInfoAt = DigestAt - (int)sizeof digest_info };
typedef char the_padding_has_eight_bytes[DigestInfoAt >= 2 + 8 ? 1 : -1];

int sign_rsa(uint8_t *signature, const uint8_t *digest, const rsa_secret_key *key,
             const rsa_public_key *public_key) {
  uint8_t *const message = signature;
  message[0] = 0;
  message[1] = 1;
  memset(message + 2, 0xff, DigestInfoAt - 2);
  memcpy(message + DigestInfoAt, digest_info, sizeof digest_info);
  memcpy(message + DigestAt, digest, DigestBytes);
  return rsa_private(signature, message, public_key->n, public_key->e, key->p, key->q, key->dp,
                     key->dq, key->q_inverse, board_random, NULL);
}

int sign_p256(uint8_t *signature, const uint8_t *digest, const uint8_t *key) {
  return ecdsa_sign(signature, digest, DigestBytes, key, board_random, NULL);
}

int exchange(uint8_t *point, uint8_t *shared, const uint8_t *peer_point, uint8_t *ephemeral_key) {
  int status = ec_public_key(point, ephemeral_key, board_random, NULL);
  if (status == 0)
    status = ecdh(shared, peer_point, ephemeral_key, board_random, NULL);
  if (status != 0) {
    ecdh_wipe(point, 2 * P256Bytes);
    ecdh_wipe(shared, P256Bytes);
  }
  ecdh_wipe(ephemeral_key, P256Bytes);
  return status;
}
