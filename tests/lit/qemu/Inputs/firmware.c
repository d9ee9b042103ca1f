/* Firmware that calls the compiled function `power` while a timer interrupts it, and prints the
   result through semihosting. The lists BASE, EXPONENT and MODULUS come from -D. */
#include <stdint.h>

int power(uint8_t *result, const uint8_t *base, const uint8_t *exponent, const uint8_t *modulus);
void reset(void);

enum { WriteText = 0x04, Exit = 0x18, ExitOk = 0x20026, ExitError = 0x20023 };

static volatile unsigned interrupts;

static void semihost(uintptr_t operation, uintptr_t argument) {
  register uintptr_t r0 __asm__("r0") = operation;
  register uintptr_t r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static void finish(const char *text, uintptr_t status) {
  semihost(WriteText, (uintptr_t)text);
  semihost(Exit, status);
}

static void crash(void) {
  finish("the processor faulted\n", ExitError);
}

/* Tramples on whatever the interrupted code keeps below its stack pointer. */
static void tick(void) {
  volatile uint32_t junk[32];
  for (unsigned i = 0; i < 32; ++i)
    junk[i] = ~interrupts;
  interrupts += junk[0] != 0;
}

void reset(void) {
  static const uint8_t base[] = {BASE}, exponent[] = {EXPONENT}, modulus[] = {MODULUS};
  volatile uint32_t *const systick = (volatile uint32_t *)0xe000e010;
  /* The C interface makes no demand on alignment. */
  static uint8_t space[1 + sizeof base];
  static char text[2 * sizeof base + 2];
  uint8_t *const result = space + 1;

  systick[1] = 96;
  systick[0] = 7;
  const int status = power(result, base, exponent, modulus);
  systick[0] = 0;
  if (status != 0 || interrupts < 20)
    finish(status ? "the function failed\n" : "too few interrupts\n", ExitError);
  for (unsigned i = 0; i < 2 * sizeof base; ++i)
    text[i] = "0123456789abcdef"[result[i / 2] >> (i % 2 ? 0 : 4) & 15];
  text[2 * sizeof base] = '\n';
  finish(text, ExitOk);
}

extern char stack_top[];

__attribute__((section(".vectors"), used)) static const struct {
  char *stack;
  void (*handlers[15])(void);
} vectors = {stack_top, {reset, crash, crash, [14] = tick}};
