#pragma once

#include "check/flow/core.h"
#include "targets/isa/thumb/semantics/instructions.h"

namespace atomc::audit::thumb {

using Insn = const Instruction &;

/// What an instruction reads as the program counter.
inline std::uint32_t programCounter(Insn i) {
  return i.address + 4;
}

/// Reads the register that is this operand, as Core::copyOf does.
inline Value copyOperand(Core &core, Insn i, unsigned operand) {
  return i[operand] == PC ? constant(programCounter(i)) : core.copyOf(i[operand]);
}

inline Value operand(Core &core, Insn i, unsigned index) {
  return core.inspect(copyOperand(core, i, index));
}

/// Writing to the program counter is a jump, which stays in the Thumb instruction set.
inline void assign(Core &core, unsigned index, Value value) {
  if (index == PC)
    core.jumpThrough(core.inspect(value) | constant(1));
  else if (index == SP)
    core.setStackPointer(value);
  else
    core.set(index, value);
}

inline void setNegativeAndZero(Core &core, Value result) {
  core.set(N, bit(result, 31));
  core.set(Z, isZero(result));
}

RuleTable arithmeticRules();
RuleTable productRules();
/// Those that differ on the Cortex-M3.
RuleTable earlyEndingProductRules();
RuleTable bitRules();
RuleTable memoryRules();

} // namespace atomc::audit::thumb
