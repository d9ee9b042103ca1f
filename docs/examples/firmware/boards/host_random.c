#include "../board.h"

#include <sys/random.h>

int board_random(void *unused, uint8_t *out, size_t length) {
  (void)unused;
  return getrandom(out, length, 0) == (ssize_t)length ? 0 : -1;
}
