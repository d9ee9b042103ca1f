/* An ATmega2560 at 16 MHz, as on the Arduino Mega, which prints on USART0 at 1,000,000 baud. */
#include "../board.h"

#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/sleep.h>

void board_put(char letter) {
  UCSR0B = 1 << TXEN0;
  loop_until_bit_is_set(UCSR0A, UDRE0);
  UDR0 = letter;
}

/* simavr ends when the chip sleeps with interrupts off. In idle mode the last letter still goes. */
void board_stop(int failed) {
  (void)failed;
  cli();
  set_sleep_mode(SLEEP_MODE_IDLE);
  sleep_mode();
}
