#define SPL 0x3d
#define SPH 0x3e
#define SREG 0x3f

/* Each gets a pointer to a secret, and starts with its first byte in r18. */
.macro function name
	.global \name
	.type \name, @function
\name:	movw r30, r24
	ld r18, Z
.endm

.macro leave
	clr r18
	sub r19, r19
	ret
.endm

function bit_skip
	sbrc r18, 0
	nop
	leave

function equality_skip
not_a_function:
	cpse r18, r1
	nop
	leave

function through_t
	bst r18, 2
	brts 1f
1:	clt
	leave

function through_saved_flags
	lsr r18
	in r19, SREG
	clc
	out SREG, r19
	brcs 1f
1:	leave

function carry_outlives_dec
	lsr r18
	ldi r19, 3
	dec r19
	brcc 1f
1:	leave

function zero_flag_chains
	tst r18
	clc
	cpc r1, r1
	breq 1f
1:	leave

function flash_index
	mov r30, r18
	clr r31
	lpm r18, Z
	leave

function flag_left
	bst r18, 0
	leave

function product_left
	mul r18, r18
	clr r0
	leave

function unknown_instruction
	sleep
	leave

function peripheral
	out 0x05, r18
	leave

function endless
1:	nop
	rjmp 1b

function stack_moved
	pop r19
	pop r20
	pop r21
	push r1
	push r21
	push r20
	push r19
	leave

/* Every test here is of public bits beside secret ones. The frame takes 300 bytes. */
function idioms
	push r28
	push r29
	in r28, SPL
	in r29, SPH
	subi r28, lo8(300)
	sbci r29, hi8(300)
	lsr r18
	in r0, SREG
	cli
	out SPH, r29
	out SREG, r0
	out SPL, r28
	brie 1f
1:	mul r18, r18
	clr r1
	cpse r1, r1
	nop
	ldi r19, 3
2:	adc r18, r18
	dec r19
	brne 2b
	andi r18, 0x0f
	sbrc r18, 4
	nop
	clc
	sbc r18, r18
	brmi 3f
3:	subi r28, lo8(-300)
	sbci r29, hi8(-300)
	in r0, SREG
	cli
	out SPH, r29
	out SREG, r0
	out SPL, r28
	pop r29
	pop r28
	clr r0
	clt
	leave
