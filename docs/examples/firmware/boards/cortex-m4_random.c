/* The MPS2 board has no random generator, so this reads the host's. Use your chip's own. */
#include "../board.h"
#include "semihosting.h"

int board_random(void *unused, uint8_t *out, size_t length) {
  static const char path[] = "/dev/urandom";
  enum { ReadBinary = 1 };
  (void)unused;
  uintptr_t request[3] = {(uintptr_t)path, ReadBinary, sizeof path - 1};
  request[0] = semihost(Open, (uintptr_t)request);
  if (request[0] == (uintptr_t)-1)
    return -1;
  request[1] = (uintptr_t)out;
  request[2] = length;
  const uintptr_t missing = semihost(Read, (uintptr_t)request);
  semihost(Close, (uintptr_t)request);
  return missing == 0 ? 0 : -1;
}
