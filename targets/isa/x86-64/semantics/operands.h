#pragma once

#include "machine/domain.h"
#include "targets/isa/x86-64/kernels/assembly.h"
#include "targets/isa/x86-64/semantics/description.h"

#include <bit>

namespace atomc::machine::x86 {

using target::x86::Feature;

/// Where an operand lies. LLVM lists none for the accumulator, and five for memory: the base, the
/// scale, the index, the displacement and the segment.
enum Kind { Reg, Mem, Imm, Acc };

template <typename Domain> struct Operands {
  using Word = Domain::Word;

  static Word number(Bits bits) { return Word::constant(bits); }
  static Bits signedOperand(Insn i, unsigned at) {
    return static_cast<std::int64_t>(static_cast<std::int32_t>(i[at]));
  }
  /// Where the operand begins that has so many of LLVM's after it.
  static unsigned last(Insn i, Kind kind, unsigned following = 0) {
    return i.operandCount - following - (kind == Mem ? 5 : 1);
  }

  static Word addressAt(Domain &core, Insn i, unsigned at) {
    Word address = number(signedOperand(i, at + 3));
    if (i[at] != NoRegister)
      address = add(core.get(i[at]), address, Word{}, 64).value;
    if (i[at + 2] == NoRegister)
      return address;
    const Word scaled = field(core.get(i[at + 2]) << std::countr_zero(i[at + 1]), 0, 64);
    return add(address, scaled, Word{}, 64).value;
  }

  static Word read(Domain &core, Insn i, Kind kind, unsigned at, unsigned width) {
    if (kind == Mem)
      return core.load(addressAt(core, i, at), width / 8);
    if (kind == Imm)
      return number(i.immediate & lowBits(width));
    return field(core.get(kind == Acc ? RAX : i[at]), 0, width);
  }

  /// A write of 32 bits clears the rest of the register.
  static void setRegister(Domain &core, unsigned index, Word value) {
    if (index == RSP)
      core.setStackPointer(value);
    else
      core.set(index, value);
  }

  /// To the first operand.
  static void write(Domain &core, Insn i, Kind kind, Word value, unsigned width) {
    if (kind == Mem)
      core.store(addressAt(core, i, 0), width / 8, value);
    else
      setRegister(core, kind == Acc ? RAX : i[0], value);
  }
};

} // namespace atomc::machine::x86
