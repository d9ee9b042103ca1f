/* What the firmware needs of the machine. Each board has two files in boards/. */
#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>
#include <stdint.h>

void board_put(char letter);
void board_stop(int failed);

/* Fills `out` with secret random bytes and returns 0, or else returns -1. */
int board_random(void *unused, uint8_t *out, size_t length);

#endif
