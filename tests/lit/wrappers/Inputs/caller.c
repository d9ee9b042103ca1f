/* Calls p, a wrapper of 64 bits that takes an order, with every secret undefined for memcheck. */
#include "p.h"

#include <stdio.h>
#include <valgrind/memcheck.h>

static int generate(void *state, uint8_t *out, size_t length) {
  for (size_t i = 0; i < length; i++)
    out[i] = (uint8_t)(i * 0x35 + 7);
  (void)VALGRIND_MAKE_MEM_UNDEFINED(out, length);
  return *(int *)state;
}

/* The result overlaps one of the four inputs. */
static void call(int overlapped, uint8_t order, int failure) {
  uint8_t in[4][P_PARAM_ORDER_BYTES] = {{[7] = 5}, {[7] = 9}, {[7] = 77}, {[7] = order}};
  (void)VALGRIND_MAKE_MEM_UNDEFINED(in, sizeof in);
  int status = p(in[overlapped], in[0], in[1], in[2], in[3], generate, &failure);
  (void)VALGRIND_MAKE_MEM_DEFINED(&status, sizeof status);
  (void)VALGRIND_MAKE_MEM_DEFINED(in, sizeof in);
  printf("%d %d, ", status, in[overlapped][7]);
}

int main(void) {
  for (int overlapped = 0; overlapped < 4; overlapped++)
    call(overlapped, 60, 0);
  call(0, 0, 0);
  call(0, 60, 1);
  return 0;
}
