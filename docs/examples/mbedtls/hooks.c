/* Mbed TLS's hooks for ECDH and ECDSA, on P-256 and Curve25519. */
#include "hooks.h"

#include "p256_ec_public_key.h"
#include "p256_ecdh.h"
#include "p256_ecdsa_sign.h"
#include "p256_ecdsa_verify.h"
#include "x25519.h"

#include <mbedtls/ecdh.h>
#include <mbedtls/ecdsa.h>
#include <stdio.h>
#include <string.h>

enum { Bytes = 32 };
typedef int generator(void *, unsigned char *, size_t);

static char calls[256];

void note_call(const char *name) {
  const size_t used = strlen(calls);
  snprintf(calls + used, sizeof calls - used, " %s", name);
}

const char *take_calls(void) {
  static char taken[sizeof calls];
  strcpy(taken, calls);
  calls[0] = 0;
  return taken;
}

static int outcome(const char *name, int status) {
  if (status != 0)
    return MBEDTLS_ERR_ECP_BAD_INPUT_DATA;
  note_call(name);
  return 0;
}

static int write_pair(uint8_t *bytes, const mbedtls_mpi *first, const mbedtls_mpi *second) {
  int ret;
  MBEDTLS_MPI_CHK(mbedtls_mpi_write_binary(first, bytes, Bytes));
  MBEDTLS_MPI_CHK(mbedtls_mpi_write_binary(second, bytes + Bytes, Bytes));
cleanup:
  return ret;
}

static int read_pair(mbedtls_mpi *first, mbedtls_mpi *second, const uint8_t *bytes) {
  int ret;
  MBEDTLS_MPI_CHK(mbedtls_mpi_read_binary(first, bytes, Bytes));
  MBEDTLS_MPI_CHK(mbedtls_mpi_read_binary(second, bytes + Bytes, Bytes));
cleanup:
  return ret;
}

static int on_curve25519(mbedtls_mpi *result, const mbedtls_mpi *u, const mbedtls_mpi *d,
                         generator *random, void *state) {
  uint8_t key[Bytes], x[Bytes];
  int ret;
  MBEDTLS_MPI_CHK(mbedtls_mpi_write_binary_le(u, x, Bytes));
  MBEDTLS_MPI_CHK(mbedtls_mpi_write_binary_le(d, key, Bytes));
  MBEDTLS_MPI_CHK(outcome("x25519", x25519(x, x, key, random, state)));
  MBEDTLS_MPI_CHK(mbedtls_mpi_read_binary_le(result, x, Bytes));
cleanup:
  x25519_wipe(key, sizeof key);
  x25519_wipe(x, sizeof x);
  return ret;
}

int mbedtls_ecdh_gen_public(mbedtls_ecp_group *group, mbedtls_mpi *d, mbedtls_ecp_point *Q,
                            generator *random, void *state) {
  uint8_t key[Bytes], point[2 * Bytes];
  int ret;
  MBEDTLS_MPI_CHK(mbedtls_ecp_gen_privkey(group, d, random, state));
  MBEDTLS_MPI_CHK(mbedtls_mpi_lset(&Q->Z, 1));
  if (group->id == MBEDTLS_ECP_DP_CURVE25519)
    return on_curve25519(&Q->X, &group->G.X, d, random, state);
  if (group->id != MBEDTLS_ECP_DP_SECP256R1)
    return MBEDTLS_ERR_ECP_FEATURE_UNAVAILABLE;
  MBEDTLS_MPI_CHK(mbedtls_mpi_write_binary(d, key, Bytes));
  MBEDTLS_MPI_CHK(outcome("ec_public_key", p256_ec_public_key(point, key, random, state)));
  MBEDTLS_MPI_CHK(read_pair(&Q->X, &Q->Y, point));
cleanup:
  p256_ec_public_key_wipe(key, sizeof key);
  return ret;
}

int mbedtls_ecdh_compute_shared(mbedtls_ecp_group *group, mbedtls_mpi *z,
                                const mbedtls_ecp_point *Q, const mbedtls_mpi *d, generator *random,
                                void *state) {
  uint8_t key[Bytes], point[2 * Bytes], shared[Bytes];
  int ret;
  if (group->id == MBEDTLS_ECP_DP_CURVE25519)
    return on_curve25519(z, &Q->X, d, random, state);
  if (group->id != MBEDTLS_ECP_DP_SECP256R1)
    return MBEDTLS_ERR_ECP_FEATURE_UNAVAILABLE;
  MBEDTLS_MPI_CHK(write_pair(point, &Q->X, &Q->Y));
  MBEDTLS_MPI_CHK(mbedtls_mpi_write_binary(d, key, Bytes));
  MBEDTLS_MPI_CHK(outcome("ecdh", p256_ecdh(shared, point, key, random, state)));
  MBEDTLS_MPI_CHK(mbedtls_mpi_read_binary(z, shared, Bytes));
cleanup:
  p256_ecdh_wipe(key, sizeof key);
  p256_ecdh_wipe(shared, sizeof shared);
  return ret;
}

int mbedtls_ecdsa_can_do(mbedtls_ecp_group_id id) {
  return id == MBEDTLS_ECP_DP_SECP256R1;
}

int mbedtls_ecdsa_sign(mbedtls_ecp_group *group, mbedtls_mpi *r, mbedtls_mpi *s,
                       const mbedtls_mpi *d, const unsigned char *digest, size_t length,
                       generator *random, void *state) {
  uint8_t key[Bytes], signature[2 * Bytes];
  int ret;
  if (!mbedtls_ecdsa_can_do(group->id))
    return MBEDTLS_ERR_ECP_FEATURE_UNAVAILABLE;
  MBEDTLS_MPI_CHK(mbedtls_mpi_write_binary(d, key, Bytes));
  MBEDTLS_MPI_CHK(
      outcome("ecdsa_sign", p256_ecdsa_sign(signature, digest, length, key, random, state)));
  MBEDTLS_MPI_CHK(read_pair(r, s, signature));
cleanup:
  p256_ecdsa_sign_wipe(key, sizeof key);
  return ret;
}

int mbedtls_ecdsa_verify(mbedtls_ecp_group *group, const unsigned char *digest, size_t length,
                         const mbedtls_ecp_point *Q, const mbedtls_mpi *r, const mbedtls_mpi *s) {
  uint8_t signature[2 * Bytes], point[2 * Bytes];
  if (!mbedtls_ecdsa_can_do(group->id))
    return MBEDTLS_ERR_ECP_FEATURE_UNAVAILABLE;
  /* Writing a number drops its sign. */
  if (mbedtls_mpi_cmp_int(r, 0) < 0 || mbedtls_mpi_cmp_int(s, 0) < 0 ||
      write_pair(signature, r, s) != 0 || write_pair(point, &Q->X, &Q->Y) != 0 ||
      outcome("ecdsa_verify", p256_ecdsa_verify(signature, digest, length, point)) != 0)
    return MBEDTLS_ERR_ECP_VERIFY_FAILED;
  return 0;
}
