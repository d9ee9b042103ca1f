/* Runs `f` on two sets of secrets, and says whether the dead stack is then the same. A timer
   interrupts every instruction of the first few products, but not the wipe, where it would cover
   its own traces. */
#include "board.h"
#include "f.h"

#include <avr/interrupt.h>
#include <avr/io.h>
#include <util/crc16.h>

extern uint8_t __heap_start;
static uint8_t result[2], base[2], exponent[2], modulus[2];
volatile uint16_t interrupts_left;

static void say(const char *text) {
  while (*text)
    board_put(*text++);
}

__attribute__((noinline)) static uint16_t dead_stack_after_call(void) {
  volatile uint8_t *const top = (uint8_t *)SP;
  for (volatile uint8_t *byte = &__heap_start; byte <= top; byte++)
    *byte = 0xa5;
  interrupts_left = 6000;
  TIMSK0 = 1 << OCIE0A;
  while (interrupts_left == 6000)
    sei();
  f(result, base, exponent, modulus);
  cli();
  uint16_t sum = 0;
  for (volatile uint8_t *byte = &__heap_start; byte <= top; byte++)
    sum = _crc16_update(sum, *byte);
  return sum;
}

int main(void) {
  static const uint8_t secrets[2][3] = {{3, 0x5a, 0xf1}, {77, 0xc3, 0x8f}};
  static uint16_t sums[2];
  static volatile uint8_t run;
  OCR0A = 40;
  TCCR0A = 1 << WGM01;
  TCCR0B = 1 << CS00;
  for (run = 0; run < 2; run++) {
    base[1] = secrets[run][0];
    exponent[1] = secrets[run][1];
    modulus[0] = 0xff;
    modulus[1] = secrets[run][2];
    sums[run] = dead_stack_after_call();
  }
  say(interrupts_left == 0 ? "interrupted, " : "undisturbed, ");
  say(sums[0] == sums[1] ? "same\n" : "different\n");
  board_stop(0);
}
