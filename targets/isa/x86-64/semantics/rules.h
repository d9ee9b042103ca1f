#pragma once

#include "targets/isa/x86-64/semantics/vectors.h"

#include <string>

namespace atomc::machine::x86 {

/// A flag that the manual leaves undefined is forgotten, and so are some that no kernel reads.
template <typename Domain> class Rules : Operands<Domain> {
  using Word = Domain::Word;
  using Base = Operands<Domain>;
  using Base::addressAt, Base::last, Base::number, Base::read, Base::setRegister, Base::write;

  enum Operation { Add, Adc, Sub, Sbb, Cmp, And, Or, Xor, Test };
  enum Shift { Left, Right, RightSigned };

  static void setZeroAndSign(Domain &core, Word result, unsigned width) {
    core.set(ZF, isZero(result));
    core.set(SF, bit(result, width - 1));
  }

  /// Sets the flags but CF. A subtraction adds the complement, and borrows unless that carries.
  static Sum<Word> sum(Domain &core, Word a, Word b, Word carry, bool subtracts, unsigned width) {
    const Word addend = subtracts ? complement(b, width) : b;
    Sum<Word> result{signExtended(carry, 1, width), carry};
    if (!subtracts || a != b) {
      result = add(a, addend, subtracts ? !carry : carry, width);
      result.carry = subtracts ? !result.carry : result.carry;
    }
    if (!core.approximateFlags({ZF, SF, OF}, result.value, width)) {
      const auto sign = [&](Word word) { return bit(word, width - 1); };
      setZeroAndSign(core, result.value, width);
      core.set(OF, overflowed(sign(a), sign(addend), sign(result.value), 1));
    }
    return result;
  }

  static void combine(Domain &core, Insn i, Operation operation, Kind to, Kind from,
                      unsigned width) {
    const Word a = read(core, i, to, 0, width);
    const Word b = read(core, i, from, last(i, from), width);
    Sum<Word> result;
    if (operation <= Cmp) {
      const Word carry = operation == Adc || operation == Sbb ? core.get(CF) : Word{};
      result = sum(core, a, b, carry, operation >= Sub, width);
    } else {
      result.value = operation == Or ? a | b : operation == Xor ? a ^ b : a & b;
      if (operation == Test || !core.approximateFlags({ZF, SF}, result.value, width))
        setZeroAndSign(core, result.value, width);
      core.set(OF, Word{});
    }
    core.set(CF, result.carry);
    if (operation != Cmp && operation != Test)
      write(core, i, to, result.value, width);
  }

  template <Operation What, Kind To, Kind From, unsigned Width = 64>
  static void binary(Domain &core, Insn i) {
    combine(core, i, What, To, From, Width);
  }

  template <Operation What>
  static void addForms(RuleTable<Domain> &rules, const std::string &name) {
    rules.insert({{name + "64rr", binary<What, Reg, Reg>},
                  {name + "64rm", binary<What, Reg, Mem>},
                  {name + "64mr", binary<What, Mem, Reg>},
                  {name + "64ri8", binary<What, Reg, Imm>},
                  {name + "64ri32", binary<What, Reg, Imm>},
                  {name + "64i32", binary<What, Acc, Imm>},
                  {name + "32rr", binary<What, Reg, Reg, 32>},
                  {name + "32ri8", binary<What, Reg, Imm, 32>}});
  }

  /// adcx and adox.
  template <Register Flag, Kind From> static void addWithFlag(Domain &core, Insn i) {
    core.demand(Feature::MulxAdx);
    const Word addend = read(core, i, From, last(i, From), 64);
    const auto [value, carry] = add(core.get(i[0]), addend, core.get(Flag), 64);
    core.set(Flag, carry);
    setRegister(core, i[0], value);
  }

  template <Kind To, unsigned Width> static void decrement(Domain &core, Insn i) {
    const Word old = read(core, i, To, 0, Width);
    write(core, i, To, sum(core, old, number(1), Word{}, true, Width).value, Width);
  }

  static void negate(Domain &core, Insn i) {
    const auto [value, borrow] = sum(core, Word{}, core.get(i[0]), Word{}, true, 64);
    core.set(CF, borrow);
    setRegister(core, i[0], value);
  }

  template <Kind From> static void multiplyAccumulator(Domain &core, Insn i) {
    const auto [low, high] = multiply(core.get(RAX), read(core, i, From, 0, 64), 64);
    core.set(RAX, low);
    core.set(RDX, high);
    core.forget({CF, ZF, SF, OF});
  }

  /// The low half is the same for signed numbers.
  template <Kind From> static void multiplyLow(Domain &core, Insn i) {
    const Word factor = read(core, i, From, last(i, From), 64);
    setRegister(core, i[0], multiply(core.get(i[0]), factor, 64).low);
    core.forget({CF, ZF, SF, OF});
  }

  /// A register that is named for both halves gets the high one.
  template <Kind From> static void multiplyKeepingFlags(Domain &core, Insn i) {
    core.demand(Feature::MulxAdx);
    const auto [low, high] = multiply(core.get(RDX), read(core, i, From, 2, 64), 64);
    setRegister(core, i[1], low);
    setRegister(core, i[0], high);
  }

  template <Shift How, bool ByOne> static void shift(Domain &core, Insn i) {
    const unsigned count = ByOne ? 1 : i.immediate % 64;
    if (count == 0)
      return;
    const Word old = core.get(i[0]);
    setRegister(core, i[0],
                How == Left    ? field(old, 0, 64 - count) << count
                : How == Right ? old >> count
                               : signExtended(old >> count, 64 - count, 64));
    core.set(CF, bit(old, How == Left ? 64 - count : count - 1));
    core.forget({ZF, SF, OF});
  }

  static void rotateThroughCarry(Domain &core, Insn i) {
    const Word old = core.get(i[0]);
    setRegister(core, i[0], old >> 1 | core.get(CF) << 63);
    core.set(CF, bit(old, 0));
    core.forget({OF});
  }

  /// AMD leaves ZF undefined too.
  static void testBit(Domain &core, Insn i) {
    core.set(CF, bit(core.get(i[0]), i.immediate % 64));
    core.forget({ZF, SF, OF});
  }

  template <Kind To, Kind From, unsigned Width = 64> static void move(Domain &core, Insn i) {
    write(core, i, To, read(core, i, From, last(i, From), Width), Width);
  }

  /// Of the condition that is the last operand. An odd code is the opposite of the one before it.
  static Word condition(Domain &core, Insn i) {
    const unsigned code = i[i.operandCount - 1];
    if (code / 2 == 5)
      core.giveUp("reads the parity flag");
    const Word holds = code / 2 == 0   ? core.get(OF)
                       : code / 2 == 1 ? core.get(CF)
                       : code / 2 == 2 ? core.get(ZF)
                       : code / 2 == 3 ? core.get(CF) | core.get(ZF)
                       : code / 2 == 4 ? core.get(SF)
                       : code / 2 == 6 ? core.get(SF) ^ core.get(OF)
                                       : (core.get(SF) ^ core.get(OF)) | core.get(ZF);
    return code % 2 == 0 ? holds : !holds;
  }

  /// It reads its source either way.
  template <Kind From> static void moveIf(Domain &core, Insn i) {
    const Word moves = condition(core, i);
    const Word taken = read(core, i, From, last(i, From, 1), 64) & signExtended(moves, 1, 64);
    const Word kept = core.get(i[0]) & signExtended(!moves, 1, 64);
    setRegister(core, i[0], taken | kept);
  }

  static void branch(Domain &core, Insn i) {
    if (core.decide(condition(core, i), Choice::Branch))
      core.jump(i.end() + i[0]);
  }

  static void push(Domain &core, Word value) {
    const Word top = add(core.get(RSP), number(-Bits{8}), Word{}, 64).value;
    core.setStackPointer(top);
    core.store(top, 8, value);
  }

  static Word pop(Domain &core) {
    const Word value = core.load(core.get(RSP), 8);
    core.setStackPointer(add(core.get(RSP), number(8), Word{}, 64).value);
    return value;
  }

public:
  static RuleTable<Domain> table() {
    RuleTable<Domain> rules{
        {"TEST64rr", binary<Test, Reg, Reg>},
        {"TEST64mi32", binary<Test, Mem, Imm>},
        {"ADCX64rr", addWithFlag<CF, Reg>},
        {"ADCX64rm", addWithFlag<CF, Mem>},
        {"ADOX64rr", addWithFlag<OF, Reg>},
        {"ADOX64rm", addWithFlag<OF, Mem>},
        {"DEC32r", decrement<Reg, 32>},
        {"DEC64m", decrement<Mem, 64>},
        {"NEG64r", negate},
        {"NOT64r",
         [](Domain &core, Insn i) { setRegister(core, i[0], complement(core.get(i[0]), 64)); }},
        {"MUL64r", multiplyAccumulator<Reg>},
        {"MUL64m", multiplyAccumulator<Mem>},
        {"IMUL64rr", multiplyLow<Reg>},
        {"IMUL64rm", multiplyLow<Mem>},
        {"MULX64rr", multiplyKeepingFlags<Reg>},
        {"MULX64rm", multiplyKeepingFlags<Mem>},
        {"SHL64ri", shift<Left, false>},
        {"SHL64r1", shift<Left, true>},
        {"SHR64ri", shift<Right, false>},
        {"SHR64r1", shift<Right, true>},
        {"SAR64ri", shift<RightSigned, false>},
        {"RCR64r1", rotateThroughCarry},
        {"BT64ri8", testBit},
        {"MOV64rr", move<Reg, Reg>},
        {"MOV64rm", move<Reg, Mem>},
        {"MOV64mr", move<Mem, Reg>},
        {"MOV64ri", move<Reg, Imm>},
        {"MOV64ri32", move<Reg, Imm>},
        {"MOV64mi32", move<Mem, Imm>},
        {"MOV32rr", move<Reg, Reg, 32>},
        {"MOV32ri", move<Reg, Imm, 32>},
        {"CMOV64rr", moveIf<Reg>},
        {"CMOV64rm", moveIf<Mem>},
        {"LEA64r", [](Domain &core, Insn i) { setRegister(core, i[0], addressAt(core, i, 1)); }},
        {"PUSH64r", [](Domain &core, Insn i) { push(core, core.get(i[0])); }},
        {"POP64r", [](Domain &core, Insn i) { setRegister(core, i[0], pop(core)); }},
        {"JCC_1", branch},
        {"JCC_4", branch},
        {"RET64", [](Domain &core, Insn) { leave(core); }}};
    // Assemblers pad with these, and may jump over a long run of them.
    for (const char *name : {"ENDBR64", "NOOP", "NOOPL", "NOOPW"})
      rules[name] = [](Domain &, Insn) {};
    rules["JMP_1"] = [](Domain &core, Insn i) { core.jump(i.end() + i[0]); };
    addForms<Add>(rules, "ADD");
    addForms<Adc>(rules, "ADC");
    addForms<Sub>(rules, "SUB");
    addForms<Sbb>(rules, "SBB");
    addForms<Cmp>(rules, "CMP");
    addForms<And>(rules, "AND");
    addForms<Or>(rules, "OR");
    addForms<Xor>(rules, "XOR");
    rules.merge(VectorRules<Domain>::table());
    return rules;
  }

  static void enter(Domain &core) { push(core, core.get(Link)); }
  static void leave(Domain &core) { core.jumpThrough(pop(core)); }
};

} // namespace atomc::machine::x86
