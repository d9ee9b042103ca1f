/* What the firmware needs of the machine. Each file in boards/ is one. */
#ifndef BOARD_H
#define BOARD_H

void board_put(char letter);
void board_stop(int failed);

#endif
