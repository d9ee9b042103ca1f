#pragma once

#include "machine/domain.h"
#include "targets/isa/thumb/semantics/description.h"

namespace atomc::machine::thumb {

// Thumb's registers have 32 bits, and in its rules these wrap at that width.

template <DomainWord Word> Word operator+(Word a, Word b) {
  return add(a, b, {}, 32).value;
}

template <DomainWord Word> Word operator~(Word a) {
  return complement(a, 32);
}

template <DomainWord Word> Word shiftedLeft(Word a, unsigned count) {
  return count >= 32 ? Word{} : field(a, 0, 32 - count) << count;
}

template <DomainWord Word> Word rotatedRight(Word a, unsigned count) {
  return a >> count % 32 | shiftedLeft(a, 32 - count % 32);
}

template <DomainWord Word> Word signExtended(Word a, unsigned width) {
  return signExtended(a, width, 32);
}

/// What an instruction reads as the program counter.
inline std::uint32_t programCounter(Insn i) {
  return i.address + 4;
}

/// Reads the register that is this operand, as `copyOf` does.
template <typename Domain> Domain::Word copyOperand(Domain &core, Insn i, unsigned operand) {
  return i[operand] == PC ? Domain::Word::constant(programCounter(i)) : core.copyOf(i[operand]);
}

template <typename Domain> Domain::Word operand(Domain &core, Insn i, unsigned index) {
  return core.inspect(copyOperand(core, i, index));
}

/// Writing to the program counter is a jump, which stays in the Thumb instruction set.
template <typename Domain> void assign(Domain &core, unsigned index, typename Domain::Word value) {
  if (index == PC)
    core.jumpThrough(core.inspect(value) | Domain::Word::constant(1));
  else if (index == SP)
    core.setStackPointer(value);
  else
    core.set(index, value);
}

template <typename Domain> void setNegativeAndZero(Domain &core, typename Domain::Word result) {
  core.set(N, bit(result, 31));
  core.set(Z, isZero(result));
}

} // namespace atomc::machine::thumb
