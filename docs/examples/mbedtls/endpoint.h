/* One side of a TLS connection in memory. endpoint.c is built twice: on the stock Mbed TLS, and on
   the one whose hooks call atomc's operations. */
#ifndef ENDPOINT_H
#define ENDPOINT_H

#include <stddef.h>

typedef struct {
  unsigned char bytes[8192];
  size_t length;
} channel;

typedef struct {
  int is_server;
  /* As Mbed TLS names them. */
  const char *suite, *curve;
  /* Files. Each side shows this certificate, and accepts no other. */
  const char *key, *certificate;
  channel *in, *out;
} settings;

/* The endpoint has one connection at a time. Errors are those of Mbed TLS. */
typedef struct {
  int (*open)(const settings *wanted);
  /* Goes as far as it can. Returns 0 once the handshake is complete, and 1 while it must wait. */
  int (*shake)(void);
  int (*write)(const unsigned char *bytes, size_t length);
  int (*read)(unsigned char *bytes, size_t room);
  /* Gives the names of atomc's operations that the connection has called. */
  const char *(*close)(void);
} endpoint;

extern const endpoint stock_endpoint, device_endpoint;

#endif
