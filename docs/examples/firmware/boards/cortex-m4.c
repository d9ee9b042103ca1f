/* Arm's MPS2 board with the AN386 image, which prints through semihosting. */
#include "../board.h"
#include "semihosting.h"

int main(void);
void reset(void);

enum { ExitOk = 0x20026, ExitError = 0x20023 };

void board_put(char letter) {
  semihost(WriteLetter, (uintptr_t)&letter);
}

void board_stop(int failed) {
  semihost(Exit, failed ? ExitError : ExitOk);
}

/* There are no variables to initialise; the linker script checks that. */
void reset(void) {
  main();
}

static void crash(void) {
  board_stop(1);
}

extern char stack_top[];

__attribute__((section(".vectors"), used)) static const struct {
  char *stack;
  void (*handlers[3])(void);
} vectors = {stack_top, {reset, crash, crash}};
