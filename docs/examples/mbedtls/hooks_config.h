/* What the device changes in the configuration of Mbed TLS. */
#define MBEDTLS_ECDH_GEN_PUBLIC_ALT
#define MBEDTLS_ECDH_COMPUTE_SHARED_ALT
#define MBEDTLS_ECDSA_SIGN_ALT
#define MBEDTLS_ECDSA_VERIFY_ALT

/* With it, the hook would get a generator that repeats itself for one digest, and so would the
   blinding. ecdsa_sign hedges its nonce in any case. */
#undef MBEDTLS_ECDSA_DETERMINISTIC
