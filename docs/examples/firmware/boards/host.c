#include "../board.h"

#include <stdio.h>
#include <stdlib.h>

void board_put(char letter) {
  putchar(letter);
}

void board_stop(int failed) {
  exit(failed);
}
