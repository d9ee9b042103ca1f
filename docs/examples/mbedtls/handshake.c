/* The device shakes hands with the stock library, as a client and as a server, and sends it a line.
   Run it in the build folder, which has the keys. */
#include "endpoint.h"

#include <stdio.h>
#include <string.h>

/* Returns 0 once the stock side has read what the device wrote. */
static int talk(const settings *device, const settings *stock) {
  static const unsigned char line[] = "Attack at dawn.";
  unsigned char received[sizeof line];
  int ours = device_endpoint.open(device), theirs = stock_endpoint.open(stock);
  for (int flight = 0; flight < 8 && ours >= 0 && theirs >= 0; flight++) {
    ours = device_endpoint.shake();
    theirs = stock_endpoint.shake();
  }
  if (ours != 0 || theirs != 0)
    return ours < 0 ? ours : theirs < 0 ? theirs : 1;
  return device_endpoint.write(line, sizeof line) != sizeof line ||
         stock_endpoint.read(received, sizeof received) != sizeof line ||
         memcmp(received, line, sizeof line) != 0;
}

int main(void) {
  static const settings cases[] = {
      {.suite = "TLS-ECDHE-ECDSA-WITH-AES-128-GCM-SHA256", "secp256r1", "ec.key", "ec.crt"},
      {.suite = "TLS-ECDHE-RSA-WITH-AES-128-GCM-SHA256", "x25519", "rsa.key", "rsa.crt"}};
  int failed = 0;
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    for (int is_server = 0; is_server <= 1; is_server++) {
      channel to_device = {0}, to_stock = {0};
      settings device = cases[i], stock = cases[i];
      device.is_server = is_server;
      stock.is_server = !is_server;
      device.in = stock.out = &to_device;
      device.out = stock.in = &to_stock;
      const int status = talk(&device, &stock);
      printf("%s on %s, as %s: ", device.suite, device.curve, is_server ? "server" : "client");
      if (status == 0)
        printf("connected");
      else
        printf("failed with %d", status);
      printf(", by%s\n", device_endpoint.close());
      stock_endpoint.close();
      failed |= status != 0;
    }
  return failed;
}
