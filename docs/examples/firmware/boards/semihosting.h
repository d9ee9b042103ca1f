/* Asks the debugger or the emulator for a service, as Arm's semihosting specification defines. */
#ifndef SEMIHOSTING_H
#define SEMIHOSTING_H

#include <stdint.h>

enum { Open = 0x01, Close = 0x02, WriteLetter = 0x03, Read = 0x06, Exit = 0x18 };

static inline uintptr_t semihost(uintptr_t operation, uintptr_t argument) {
  register uintptr_t r0 __asm__("r0") = operation;
  register uintptr_t r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

#endif
