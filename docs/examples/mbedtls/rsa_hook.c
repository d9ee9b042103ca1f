/* An RSA key whose signatures come from rsa_private, through mbedtls_pk_setup_rsa_alt. */
#include "hooks.h"

#include "rsa_private.h"

#include <mbedtls/asn1write.h>
#include <mbedtls/oid.h>
#include <string.h>

enum { RsaBytes = RSA_BITS / 8, PrimeBytes = RsaBytes / 2 };

/* EMSA-PKCS1-v1_5 of RFC 8017. Mbed TLS writes DER backwards, from the end. */
static int pad(uint8_t *message, mbedtls_md_type_t type, const uint8_t *digest, size_t length) {
  uint8_t *at = message + RsaBytes, *const least = message + 11;
  const char *oid;
  size_t oid_length, written = 0;
  int ret;
  MBEDTLS_MPI_CHK(mbedtls_oid_get_oid_by_md(type, &oid, &oid_length));
  MBEDTLS_ASN1_CHK_ADD(written, mbedtls_asn1_write_octet_string(&at, least, digest, length));
  MBEDTLS_ASN1_CHK_ADD(written,
                       mbedtls_asn1_write_algorithm_identifier(&at, least, oid, oid_length, 0));
  MBEDTLS_ASN1_CHK_ADD(written, mbedtls_asn1_write_len(&at, least, written));
  MBEDTLS_ASN1_CHK_ADD(written, mbedtls_asn1_write_tag(
                                    &at, least, MBEDTLS_ASN1_CONSTRUCTED | MBEDTLS_ASN1_SEQUENCE));
  memset(message, 0xff, RsaBytes - written);
  message[0] = at[-1] = 0;
  message[1] = 1;
  return 0;
cleanup:
  return ret;
}

static int sign(void *context, int (*random)(void *, unsigned char *, size_t), void *state,
                int mode, mbedtls_md_type_t type, unsigned length, const unsigned char *digest,
                unsigned char *signature) {
  const mbedtls_rsa_context *key = context;
  const mbedtls_mpi *const numbers[] = {&key->P, &key->Q, &key->DP, &key->DQ, &key->QP};
  uint8_t n[RsaBytes], e[4], parts[5][PrimeBytes];
  int ret;
  (void)mode;
  MBEDTLS_MPI_CHK(pad(signature, type, digest, length));
  MBEDTLS_MPI_CHK(mbedtls_mpi_write_binary(&key->N, n, sizeof n));
  MBEDTLS_MPI_CHK(mbedtls_mpi_write_binary(&key->E, e, sizeof e));
  for (size_t i = 0; i < 5; i++)
    MBEDTLS_MPI_CHK(mbedtls_mpi_write_binary(numbers[i], parts[i], PrimeBytes));
  if (rsa_private(signature, signature, n, e, parts[0], parts[1], parts[2], parts[3], parts[4],
                  random, state) == 0)
    note_call("rsa_private");
  else
    ret = MBEDTLS_ERR_RSA_PRIVATE_FAILED;
cleanup:
  rsa_private_wipe(parts, sizeof parts);
  return ret;
}

/* The handshakes here sign with the key, and decrypt nothing. */
static int refuse_to_decrypt(void *context, int mode, size_t *length, const unsigned char *input,
                             unsigned char *output, size_t room) {
  (void)context, (void)mode, (void)length, (void)input, (void)output, (void)room;
  return MBEDTLS_ERR_PK_FEATURE_UNAVAILABLE;
}

static size_t length_of(void *context) {
  return mbedtls_rsa_get_len(context);
}

int hook_rsa_key(mbedtls_pk_context *hooked, mbedtls_pk_context *parsed) {
  if (mbedtls_pk_get_len(parsed) != RsaBytes)
    return MBEDTLS_ERR_PK_KEY_INVALID_FORMAT;
  return mbedtls_pk_setup_rsa_alt(hooked, mbedtls_pk_rsa(*parsed), refuse_to_decrypt, sign,
                                  length_of);
}
