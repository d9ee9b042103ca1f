/* Preloaded, it interrupts the process in the middle of its second rename. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>

int rename(const char *from, const char *to) {
  static int count;
  if (++count == 2)
    raise(SIGTERM);
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
