/* Signs the message that was built in, and prints the signature in hexadecimal. */
#include "board.h"
#include "rsa.h"

#include "inputs.h"

static void print(const char *text) {
  while (*text)
    board_put(*text++);
}

int main(void) {
  uint8_t signature[RSA_BYTES];
  const int failed = rsa_sign(signature, digest, &key) != 0;
  print(failed ? "withheld\n" : "signed\n");
  for (size_t i = 0; i < RSA_BYTES; i++) {
    board_put("0123456789abcdef"[signature[i] >> 4]);
    board_put("0123456789abcdef"[signature[i] & 15]);
    if (i % 32 == 31 || i == RSA_BYTES - 1)
      board_put('\n');
  }
  board_stop(failed);
  return failed;
}
