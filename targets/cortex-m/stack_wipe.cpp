#include "targets/cortex-m/stack_wipe.h"

#include <llvm/Support/FormatVariadic.h>

namespace atomc::target::cortex_m {

// Registers go first, so that an interrupt cannot save a secret below the cleared bytes. The
// Cortex-M4's masked moves leave a secret in the GE flags.
std::string generateStackWipe(const std::string &symbol, unsigned bytes) {
  return llvm::formatv(R"(
	.text
	.balign 4
	.global {0}
	.type {0}, %function
	.thumb_func
{0}:
	movs r2, #0
	movs r3, #0
	mov r12, r2
	ldr r0, 2f
	movs r1, r0
#ifdef __ARM_FEATURE_DSP
	msr APSR_nzcvqg, r2
#endif
1:	push {{r2, r3}
	subs r1, #8
	bne 1b
	add sp, r0
	bx lr
	.balign 4
2:	.word {1}
	.size {0}, .-{0}
)",
                       symbol, (bytes / 8 + 1) * 8);
}

} // namespace atomc::target::cortex_m
