#include "targets/isa/avr/kernels/generate.h"

#include <llvm/Support/FormatVariadic.h>

#include <algorithm>

namespace atomc::target::avr {

// Registers go first, so that an interrupt cannot save a secret below the cleared bytes.
std::string generateStackWipe(const std::string &symbol, unsigned bytes) {
  return llvm::formatv(R"(
	.text
	.global {0}
	.type {0}, @function
{0}:
	clr r0
	cp r0, r1
	clt
	movw r18, r0
	movw r20, r0
	movw r22, r0
	movw r26, r0
	movw r30, r0
	ldi r24, lo8({1})
	ldi r25, hi8({1})
1:	push r1
	sbiw r24, 1
	brne 1b
	ldi r24, lo8({1})
	ldi r25, hi8({1})
2:	pop r0
	sbiw r24, 1
	brne 2b
	ret
	.size {0}, .-{0}
)",
                       symbol, std::max(bytes, 1u));
}

} // namespace atomc::target::avr
