/* Holds the runtime's ChaCha20 against libcrypto's, on a little-endian machine. */
#include "chacha_block.c"

#include <openssl/evp.h>
#include <string.h>

int main(void) {
  uint32_t chain[12] = {0}, block[16];
  for (int round = 0; round < 100; round++) {
    unsigned char stream[64] = {0};
    int length = 0;
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    EVP_EncryptInit_ex(cipher, EVP_chacha20(), NULL, (unsigned char *)chain,
                       (unsigned char *)(chain + 8));
    EVP_EncryptUpdate(cipher, stream, &length, stream, sizeof stream);
    EVP_CIPHER_CTX_free(cipher);
    ATOMC_FN(chacha_block)(block, chain);
    if (length != sizeof stream || memcmp(stream, block, sizeof stream) != 0)
      return 1;
    memcpy(chain, block, sizeof chain);
  }
  return 0;
}
