/* Saves every register, below DEEPER bytes of its own. It stops the timer after the last time. */
#include <avr/io.h>

	.global TIMER0_COMPA_vect
TIMER0_COMPA_vect:
	.rept DEEPER
	push r2
	.endr
	push r0
	.irp port, 0x3b, 0x3c, 0x3f /* RAMPZ, EIND, SREG */
	in r0, \port
	push r0
	.endr
	.irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	push r\n
	.endr

	lds r24, interrupts_left
	lds r25, interrupts_left + 1
	sbiw r24, 1
	sts interrupts_left, r24
	sts interrupts_left + 1, r25
	brne 1f
	sts TIMSK0, r24

1:	.irp n, 31,30,29,28,27,26,25,24,23,22,21,20,19,18,17,16,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1
	pop r\n
	.endr
	pop r0
	out _SFR_IO_ADDR(SREG), r0
	.rept 3
	pop r0
	.endr
	.rept DEEPER
	pop r2
	.endr
	reti
