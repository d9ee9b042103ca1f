#ifndef HOOKS_H
#define HOOKS_H

#include <mbedtls/pk.h>

/* The operations that have succeeded, with a space before each name. */
const char *take_calls(void);
void note_call(const char *name);

/* Sets up `hooked` to sign by rsa_private with a parsed key, which must outlive it. */
int hook_rsa_key(mbedtls_pk_context *hooked, mbedtls_pk_context *parsed);

#endif
