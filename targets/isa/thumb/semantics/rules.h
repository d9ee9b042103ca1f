#pragma once

#include "targets/isa/thumb/semantics/arithmetic.h"
#include "targets/isa/thumb/semantics/bits.h"
#include "targets/isa/thumb/semantics/memory.h"
#include "targets/isa/thumb/semantics/products.h"

#include <array>

// The flow of control and the special registers, and with them the whole table. LLVM refuses to
// decode what a core lacks, so one table serves all.

namespace atomc::machine::thumb {

template <typename Domain> struct Rules {
  using Word = Domain::Word;
  static constexpr auto constant = Word::constant;

  /// An odd condition code is the opposite of the one before it.
  static Word conditionHolds(Domain &core, unsigned condition) {
    const auto even = [&] {
      switch (condition / 2) {
      case 0:
        return core.get(Z);
      case 1:
        return core.get(C);
      case 2:
        return core.get(N);
      case 3:
        return core.get(V);
      case 4:
        return core.get(C) & !core.get(Z);
      case 5:
        return !(core.get(N) ^ core.get(V));
      default:
        if (condition >= Instruction::always)
          core.giveUp("has an unpredictable condition");
        return !(core.get(Z) | (core.get(N) ^ core.get(V)));
      }
    };
    return condition % 2 == 0 ? even() : !even();
  }

  static void branch(Domain &core, Insn i) { core.jump(programCounter(i) + i[0]); }

  template <bool ifZero> static void compareAndBranch(Domain &core, Insn i) {
    if (core.decide(isZero(core.get(i[0])), Choice::Branch) == ifZero)
      core.jump(programCounter(i) + i[1]);
  }

  template <unsigned bytes> static void branchByTable(Domain &core, Insn i) {
    const Word entry =
        core.load(operand(core, i, 0) + shiftedLeft(operand(core, i, 1), bytes - 1), bytes);
    assign(core, PC, constant(programCounter(i)) + (entry << 1));
  }

  /// Of the hints, only nop is sure to go straight on.
  static void hint(Domain &core, Insn i) {
    if (i[0] != 0)
      core.giveUp("may wait for an event");
  }

  // The special registers by their numbers in mrs and msr, and the parts of the APSR that msr
  // writes.
  static constexpr unsigned apsr = 0;
  static constexpr unsigned primask = 0x10;
  static constexpr unsigned writesGe = 1U << 26;
  static constexpr unsigned writesFlags = 1U << 27;

  static unsigned specialRegister(Domain &core, Insn i) {
    const unsigned number = i.encoding >> 16 & 0xff;
    if (number != apsr && number != primask)
      core.giveUp("uses a special register");
    return number;
  }

  struct StatusField {
    Register index;
    unsigned position;
    unsigned part;
  };

  static constexpr std::array<StatusField, 6> statusFields{{{N, 31, writesFlags},
                                                            {Z, 30, writesFlags},
                                                            {C, 29, writesFlags},
                                                            {V, 28, writesFlags},
                                                            {Q, 27, writesFlags},
                                                            {GE, 16, writesGe}}};

  static void readSpecial(Domain &core, Insn i) {
    if (specialRegister(core, i) == primask)
      return assign(core, i[0], core.get(PRIMASK));
    Word status;
    for (const StatusField &part : statusFields)
      if (part.index < core.architecture().registers.size())
        status = status | core.get(part.index) << part.position;
    assign(core, i[0], status);
  }

  static void writeSpecial(Domain &core, Insn i) {
    const Word value = operand(core, i, 1);
    if (specialRegister(core, i) == primask)
      return core.set(PRIMASK, bit(value, 0));
    const auto &registers = core.architecture().registers;
    for (const StatusField &part : statusFields)
      if (part.index < registers.size() && (i.encoding & part.part))
        core.set(part.index, field(value, part.position, registers[part.index].width));
  }

  /// cpsid and cpsie.
  static void maskInterrupts(Domain &core, Insn i) {
    if ((i.encoding & 0xf) != 2)
      core.giveUp("uses a special register");
    core.set(PRIMASK, constant(i.encoding >> 4 & 1));
  }

  static void leave(Domain &core) { core.jumpThrough(core.copyOf(LR)); }

  static RuleTable<Domain> table() {
    constexpr Rule<Domain> nothing = [](Domain &, Insn) {};
    RuleTable<Domain> rules{
        {"tB", branch},
        {"tBcc", branch},
        {"t2B", branch},
        {"t2Bcc", branch},
        {"tCBZ", compareAndBranch<true>},
        {"tCBNZ", compareAndBranch<false>},
        {"t2TBB", branchByTable<1>},
        {"t2TBH", branchByTable<2>},
        {"tBL", [](Domain &c, Insn i) { c.call(programCounter(i) + i[0]); }},
        {"tBLXr", [](Domain &c, Insn i) { c.callThrough(copyOperand(c, i, 0)); }},
        {"tBX", [](Domain &c, Insn i) { c.jumpThrough(copyOperand(c, i, 0)); }},
        // The decoder gives each instruction of the block its condition.
        {"t2IT", nothing},
        {"tHINT", hint},
        {"t2HINT", hint},
        {"t2DMB", nothing},
        {"t2DSB", nothing},
        {"t2ISB", nothing},
        {"t2MRS_M", readSpecial},
        {"t2MSR_M", writeSpecial},
        {"tCPS", maskInterrupts},
    };
    for (RuleTable<Domain> part : {ArithmeticRules<Domain>::table(), ProductRules<Domain>::table(),
                                   BitRules<Domain>::table(), MemoryRules<Domain>::table()})
      rules.merge(part);
    return rules;
  }
};

} // namespace atomc::machine::thumb
