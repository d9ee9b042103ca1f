/* Signs the message that was built in with both keys, and agrees on a secret with the peer. It
   prints each result so that you can compare it; a product would never print the shared secret. */
#include "board.h"
#include "device.h"

#include "inputs.h"

static void print(const char *text) {
  while (*text)
    board_put(*text++);
}

/* Tells whether the status is an error. */
static int show(const char *title, int status, const uint8_t *bytes, size_t length) {
  print(title);
  print(status == 0 ? ":\n" : " withheld:\n");
  for (size_t i = 0; i < length; i++) {
    board_put("0123456789abcdef"[bytes[i] >> 4]);
    board_put("0123456789abcdef"[bytes[i] & 15]);
    if (i % 32 == 31 || i == length - 1)
      board_put('\n');
  }
  return status != 0;
}

int main(void) {
  uint8_t out[RsaBytes], shared[P256Bytes], ephemeral_key[P256Bytes];
  int failed = show("rsa", sign_rsa(out, digest, &rsa_key, &rsa_public), out, RsaBytes);
  failed |= show("ecdsa", sign_p256(out, digest, ec_key), out, 2 * P256Bytes);

  /* Once in 2^32 times these bytes are no key on P-256, and the exchange returns an error. */
  if (board_random(NULL, ephemeral_key, sizeof ephemeral_key) == 0) {
    const int status = exchange(out, shared, peer_point, ephemeral_key);
    failed |= show("point", status, out, 2 * P256Bytes);
    show("shared", status, shared, P256Bytes);
  } else {
    failed = 1;
  }
  board_stop(failed);
  return failed;
}
