	.syntax unified
	.thumb
	.fpu fpv4-sp-d16

/* Each gets a pointer to a secret, and starts with its first word in r1. */
.macro function name
	.global \name
	.type \name, %function
\name:	ldr r1, [r0]
.endm

.macro leave
	subs r1, r1, r1
	bx lr
.endm

function it_block
	cmp r1, #5
	it hi
	movhi r1, #0
	leave

function flags_set_inside_block
	movs r2, #0
	itt eq
	cmpeq r1, #0
	nopeq
	leave

function compare_and_branch
	cbz r1, 1f
	nop
1:	leave

function carry_outlives_move
	lsrs r1, #1
	movs r1, #1
	bcs 1f
1:	leave

function through_saved_flags
	cmp r1, #0
	mrs r1, apsr
	cmp r0, r0
	msr apsr_nzcvq, r1
	beq 1f
1:	leave

function signed_division
	movs r2, #3
	sdiv r1, r1, r2
	leave

function lanes_left
	uadd8 r1, r1, r1
	leave

function float_left
	vmov s3, r1
	leave

function unknown_instruction
	qadd r1, r1, r1
	leave

function into_block
	cmp r0, r0
	it eq
1:	nopeq
	b 1b

/* Every test here is of public bits beside secret ones. */
function idioms
	strd r0, lr, [sp, #-8]!
	pop {r0, lr}
	movs r2, #3
1:	adcs r1, r1
	sub r2, #1
	teq r2, #0
	ite ne
	addne r1, r2
	lsleq r1, r1, r1
	bne 1b
	ubfx r1, r1, #4, #4
	lsrs r1, #4
	cbz r1, 2f
	udf #0
2:	udiv r2, r0, r0
	leave
