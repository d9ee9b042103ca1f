#include "endpoint.h"

#include "hooks.h"

#include <mbedtls/ssl.h>
#include <string.h>
#include <sys/random.h>

static struct {
  settings wanted;
  int suites[2];
  mbedtls_ecp_group_id curves[3];
  mbedtls_x509_crt certificate;
  mbedtls_pk_context parsed_key, hooked_key;
  mbedtls_ssl_config config;
  mbedtls_ssl_context ssl;
} own;

static int draw(void *unused, unsigned char *out, size_t length) {
  (void)unused;
  return getrandom(out, length, 0) == (ssize_t)length ? 0 : MBEDTLS_ERR_ECP_RANDOM_FAILED;
}

static int send_bytes(void *unused, const unsigned char *bytes, size_t length) {
  channel *out = own.wanted.out;
  (void)unused;
  if (length > sizeof out->bytes - out->length)
    return MBEDTLS_ERR_SSL_WANT_WRITE;
  memcpy(out->bytes + out->length, bytes, length);
  out->length += length;
  return (int)length;
}

static int receive_bytes(void *unused, unsigned char *bytes, size_t room) {
  channel *in = own.wanted.in;
  const size_t length = room < in->length ? room : in->length;
  (void)unused;
  if (length == 0)
    return MBEDTLS_ERR_SSL_WANT_READ;
  memcpy(bytes, in->bytes, length);
  in->length -= length;
  memmove(in->bytes, in->bytes + length, in->length);
  return (int)length;
}

static int open_connection(const settings *wanted) {
  mbedtls_pk_context *key = &own.parsed_key;
  int ret;
  own.wanted = *wanted;
  mbedtls_x509_crt_init(&own.certificate);
  mbedtls_pk_init(&own.parsed_key);
  mbedtls_pk_init(&own.hooked_key);
  mbedtls_ssl_config_init(&own.config);
  mbedtls_ssl_init(&own.ssl);
  MBEDTLS_MPI_CHK(mbedtls_x509_crt_parse_file(&own.certificate, wanted->certificate));
  MBEDTLS_MPI_CHK(mbedtls_pk_parse_keyfile(key, wanted->key, NULL));
#ifdef MBEDTLS_ECDSA_SIGN_ALT
  if (mbedtls_pk_can_do(key, MBEDTLS_PK_RSA)) {
    key = &own.hooked_key;
    MBEDTLS_MPI_CHK(hook_rsa_key(key, &own.parsed_key));
  }
#endif

  /* The first curve is for the key exchange, and the second for a certificate. */
  own.suites[0] = mbedtls_ssl_get_ciphersuite_id(wanted->suite);
  own.curves[0] = mbedtls_ecp_curve_info_from_name(wanted->curve)->grp_id;
  own.curves[1] = MBEDTLS_ECP_DP_SECP256R1;
  MBEDTLS_MPI_CHK(mbedtls_ssl_config_defaults(
      &own.config, wanted->is_server ? MBEDTLS_SSL_IS_SERVER : MBEDTLS_SSL_IS_CLIENT,
      MBEDTLS_SSL_TRANSPORT_STREAM, MBEDTLS_SSL_PRESET_DEFAULT));
  mbedtls_ssl_conf_rng(&own.config, draw, NULL);
  mbedtls_ssl_conf_ciphersuites(&own.config, own.suites);
  mbedtls_ssl_conf_curves(&own.config, own.curves);
  mbedtls_ssl_conf_authmode(&own.config, MBEDTLS_SSL_VERIFY_REQUIRED);
  mbedtls_ssl_conf_ca_chain(&own.config, &own.certificate, NULL);
  MBEDTLS_MPI_CHK(mbedtls_ssl_conf_own_cert(&own.config, &own.certificate, key));
  MBEDTLS_MPI_CHK(mbedtls_ssl_setup(&own.ssl, &own.config));
  if (!wanted->is_server)
    MBEDTLS_MPI_CHK(mbedtls_ssl_set_hostname(&own.ssl, "example"));
  mbedtls_ssl_set_bio(&own.ssl, NULL, send_bytes, receive_bytes, NULL);
cleanup:
  return ret;
}

static int shake(void) {
  const int status = mbedtls_ssl_handshake(&own.ssl);
  return status == MBEDTLS_ERR_SSL_WANT_READ || status == MBEDTLS_ERR_SSL_WANT_WRITE ? 1 : status;
}

static int write_data(const unsigned char *bytes, size_t length) {
  return mbedtls_ssl_write(&own.ssl, bytes, length);
}

static int read_data(unsigned char *bytes, size_t room) {
  return mbedtls_ssl_read(&own.ssl, bytes, room);
}

static const char *close_connection(void) {
  mbedtls_ssl_free(&own.ssl);
  mbedtls_ssl_config_free(&own.config);
  mbedtls_pk_free(&own.hooked_key);
  mbedtls_pk_free(&own.parsed_key);
  mbedtls_x509_crt_free(&own.certificate);
#ifdef MBEDTLS_ECDSA_SIGN_ALT
  return take_calls();
#else
  return "";
#endif
}

const endpoint ENDPOINT = {open_connection, shake, write_data, read_data, close_connection};
