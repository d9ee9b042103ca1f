#pragma once

#include "targets/isa/thumb/semantics/operands.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <string>

// Addition, logic and shifts: every operation with every form of its last operand.

namespace atomc::machine::thumb {

/// As LLVM numbers them.
enum class Shift { Asr = 1, Lsl, Lsr, Ror, Rrx };
enum class Op { And, Bic, Orr, Orn, Eor, Mov, Mvn, Add, Adc, Sub, Sbc, Rsb };
/// A modified immediate is Thumb-2's, whose rotation gives a carry.
enum class Form { Register, ShiftedRegister, Immediate, Words, ModifiedImmediate, Zero };

/// A shift by a register's low byte, with the carry flag as bit 32. A count of zero keeps the flag.
inline Bits shiftedBits(Shift kind, Bits a, Bits count, Bits carry) {
  if (count == 0)
    return a | carry << 32;
  if (kind == Shift::Lsl)
    return count > 32 ? 0 : a << count & lowBits(33);
  const Bits fill = kind == Shift::Ror ? a : kind == Shift::Asr ? (a >> 31) * lowBits(32) : 0;
  const Bits allButLast =
      (fill << 32 | a) >> (kind == Shift::Ror ? (count - 1) % 32 : std::min<Bits>(count - 1, 32));
  const Bits result = count > 32 && kind != Shift::Ror ? fill : allButLast >> 1 & lowBits(32);
  return result | (allButLast & 1) << 32;
}

template <typename Domain> struct ArithmeticRules {
  using Word = Domain::Word;
  static constexpr auto constant = Word::constant;

  struct Shifted {
    Word value;
    /// Nothing if the carry flag stays as it is.
    std::optional<Word> carry;
  };

  static Shifted shift(Domain &core, Word a, Shift kind, unsigned count) {
    if (kind == Shift::Rrx)
      return {a >> 1 | core.get(C) << 31, bit(a, 0)};
    if (count == 0)
      return {a};
    if (kind == Shift::Lsl)
      return {shiftedLeft(a, count), bit(shiftedLeft(a, count - 1), 31)};
    if (kind == Shift::Lsr)
      return {a >> count, bit(a >> (count - 1), 0)};
    if (kind == Shift::Asr) {
      const unsigned distance = std::min(count, 31U);
      return {signExtended(a >> distance, 32 - distance), bit(a, std::min(count - 1, 31U))};
    }
    const Word rotated = rotatedRight(a, count);
    return {rotated, bit(rotated, 31)};
  }

  /// A right shift by 32 is encoded as one by 0.
  static Shifted shiftByImmediate(Domain &core, Word a, Shift kind, unsigned count) {
    return shift(core, a, kind, count == 0 && kind != Shift::Lsl ? 32 : count);
  }

  static void setLogicalFlags(Domain &core, const Shifted &result) {
    setNegativeAndZero(core, result.value);
    if (result.carry)
      core.set(C, *result.carry);
  }

  static void assignLogical(Domain &core, Insn i, const Shifted &result) {
    if (i.setsFlags)
      setLogicalFlags(core, result);
    assign(core, i[0], result.value);
  }

  template <Shift kind> static void shiftImmediate(Domain &core, Insn i) {
    assignLogical(core, i, shiftByImmediate(core, operand(core, i, 1), kind, i[2]));
  }

  /// A barrel shifter: each bit of the count chooses whether to shift by its weight.
  static Word shiftByBits(Domain &core, Word a, Shift kind, Word count) {
    for (unsigned index = 0; index < (kind == Shift::Ror ? 5 : 8); ++index) {
      const Word mask = signExtended(bit(count, index), 1);
      a = (shift(core, a, kind, std::min(1U << index, 32U)).value & mask) | (a & ~mask);
    }
    return a;
  }

  /// It takes one cycle for any count.
  template <Shift kind> static void shiftRegister(Domain &core, Insn i) {
    const Word a = operand(core, i, 1);
    const Word count = field(operand(core, i, 2), 0, 8);
    if (const auto known = constantOf(count))
      return assignLogical(core, i, shift(core, a, kind, *known));
    const auto result = [](Bits bits, Bits by) { return shiftedBits(kind, bits, by, 0); };
    const auto carry = [](Bits bits, Bits by, Bits old) {
      return shiftedBits(kind, bits, by, old) >> 32;
    };
    assignLogical(
        core, i,
        {Domain::isExact ? shiftByBits(core, a, kind, count) : computed(32, result, a, count),
         i.setsFlags ? computed(1, carry, a, count, core.get(C)) : Word{}});
  }

  template <Form form> static Shifted lastOperand(Domain &core, Insn i, unsigned at) {
    switch (form) {
    case Form::Register:
      return {operand(core, i, at)};
    case Form::ShiftedRegister:
      return shiftByImmediate(core, operand(core, i, at), static_cast<Shift>(i[at + 1] & 7),
                              i[at + 1] >> 3);
    case Form::Words:
      return {constant(4 * i[at])};
    case Form::ModifiedImmediate:
      // The two highest bits of the twelve are set in a rotation.
      if (i.encoding & 0x40000400)
        return {constant(i[at]), constant(i[at] >> 31)};
      [[fallthrough]];
    case Form::Immediate:
      return {constant(i[at])};
    case Form::Zero:
      break;
    }
    return {};
  }

  static Word addWithFlags(Domain &core, Word a, Word b, Word carry, bool setsFlags) {
    const Sum<Word> sum = add(a, b, carry, 32);
    if (setsFlags) {
      setNegativeAndZero(core, sum.value);
      core.set(C, sum.carry);
      core.set(V, overflowed(a, b, sum.value, 32));
    }
    return sum.value;
  }

  static Word compute(Domain &core, Op op, Word a, const Shifted &second, bool setsFlags) {
    const Word b = second.value;
    const auto logical = [&](Word result) {
      if (setsFlags)
        setLogicalFlags(core, {result, second.carry});
      return result;
    };
    switch (op) {
    case Op::And:
      return logical(a & b);
    case Op::Bic:
      return logical(a & ~b);
    case Op::Orr:
      return logical(a | b);
    case Op::Orn:
      return logical(a | ~b);
    case Op::Eor:
      return logical(a ^ b);
    case Op::Mov:
      return logical(b);
    case Op::Mvn:
      return logical(~b);
    case Op::Add:
      return addWithFlags(core, a, b, {}, setsFlags);
    case Op::Adc:
      return addWithFlags(core, a, b, core.get(C), setsFlags);
    case Op::Sub:
      return addWithFlags(core, a, ~b, constant(1), setsFlags);
    case Op::Sbc:
      return addWithFlags(core, a, ~b, core.get(C), setsFlags);
    case Op::Rsb:
      break;
    }
    return addWithFlags(core, ~a, b, constant(1), setsFlags);
  }

  /// Whether a register combined with itself gives what zero does, whatever it holds.
  static constexpr bool cancels(Op op) {
    return op == Op::Bic || op == Op::Orn || op == Op::Eor || op == Op::Sub || op == Op::Sbc ||
           op == Op::Rsb;
  }

  template <Op op, Form form>
  static Word combine(Domain &core, Insn i, unsigned first, bool setsFlags) {
    if (cancels(op) && form == Form::Register && i[first] == i[first + 1])
      return compute(core, op, {}, {}, setsFlags);
    return compute(core, op, operand(core, i, first), lastOperand<form>(core, i, first + 1),
                   setsFlags);
  }

  template <Op op, Form form> static void binary(Domain &core, Insn i) {
    assign(core, i[0], combine<op, form>(core, i, 1, i.setsFlags));
  }

  template <Op op, Form form> static void compare(Domain &core, Insn i) {
    combine<op, form>(core, i, 0, true);
  }

  template <Op op, Form form> static void unary(Domain &core, Insn i) {
    assign(core, i[0], compute(core, op, {}, lastOperand<form>(core, i, 1), i.setsFlags));
  }

  static void move(Domain &core, Insn i) {
    if (i.setsFlags)
      setNegativeAndZero(core, operand(core, i, 1));
    assign(core, i[0], copyOperand(core, i, 1));
  }

  template <Op op> static void addWideForms(RuleTable<Domain> &rules, const std::string &name) {
    rules[name + "rr"] = binary<op, Form::Register>;
    rules[name + "rs"] = binary<op, Form::ShiftedRegister>;
    rules[name + "ri"] = binary<op, Form::ModifiedImmediate>;
  }

  template <Shift kind> static void addShifts(RuleTable<Domain> &rules, const std::string &name) {
    rules["t2" + name + "ri"] = shiftImmediate<kind>;
    rules["t2" + name + "rr"] = shiftRegister<kind>;
    if (kind == Shift::Ror)
      return;
    rules["t" + name + "ri"] = shiftImmediate<kind>;
    rules["t" + name + "rr"] = shiftRegister<kind>;
  }

  static RuleTable<Domain> table() {
    using enum Op;
    RuleTable<Domain> rules{
        {"tAND", binary<And, Form::Register>},
        {"tBIC", binary<Bic, Form::Register>},
        {"tORR", binary<Orr, Form::Register>},
        {"tEOR", binary<Eor, Form::Register>},
        {"tADC", binary<Adc, Form::Register>},
        {"tSBC", binary<Sbc, Form::Register>},
        {"tRSB", binary<Rsb, Form::Zero>},
        {"tADDrr", binary<Add, Form::Register>},
        {"tADDhirr", binary<Add, Form::Register>},
        {"tADDrSP", binary<Add, Form::Register>},
        {"tADDspr", binary<Add, Form::Register>},
        {"tADDi3", binary<Add, Form::Immediate>},
        {"tADDi8", binary<Add, Form::Immediate>},
        {"tADDrSPi", binary<Add, Form::Words>},
        {"tADDspi", binary<Add, Form::Words>},
        {"t2ADDri12", binary<Add, Form::Immediate>},
        {"t2ADDspImm", binary<Add, Form::Immediate>},
        {"t2ADDspImm12", binary<Add, Form::Immediate>},
        {"tSUBrr", binary<Sub, Form::Register>},
        {"tSUBi3", binary<Sub, Form::Immediate>},
        {"tSUBi8", binary<Sub, Form::Immediate>},
        {"tSUBspi", binary<Sub, Form::Words>},
        {"t2SUBri12", binary<Sub, Form::Immediate>},
        {"t2SUBspImm", binary<Sub, Form::Immediate>},
        {"t2SUBspImm12", binary<Sub, Form::Immediate>},

        {"tCMPr", compare<Sub, Form::Register>},
        {"tCMPhir", compare<Sub, Form::Register>},
        {"tCMPi8", compare<Sub, Form::Immediate>},
        {"t2CMPrr", compare<Sub, Form::Register>},
        {"t2CMPrs", compare<Sub, Form::ShiftedRegister>},
        {"t2CMPri", compare<Sub, Form::Immediate>},
        {"tCMNz", compare<Add, Form::Register>},
        {"t2CMNzrr", compare<Add, Form::Register>},
        {"t2CMNzrs", compare<Add, Form::ShiftedRegister>},
        {"t2CMNri", compare<Add, Form::Immediate>},
        {"tTST", compare<And, Form::Register>},
        {"t2TSTrr", compare<And, Form::Register>},
        {"t2TSTrs", compare<And, Form::ShiftedRegister>},
        {"t2TSTri", compare<And, Form::ModifiedImmediate>},
        {"t2TEQrr", compare<Eor, Form::Register>},
        {"t2TEQrs", compare<Eor, Form::ShiftedRegister>},
        {"t2TEQri", compare<Eor, Form::ModifiedImmediate>},

        {"tMOVr", move},
        {"t2MOVr", move},
        {"tMOVSr",
         [](Domain &c, Insn i) { c.set(i[0], compute(c, Mov, {}, {c.get(i[1])}, true)); }},
        {"tMOVi8", unary<Mov, Form::Immediate>},
        {"t2MOVi16", unary<Mov, Form::Immediate>},
        {"t2MOVi", unary<Mov, Form::ModifiedImmediate>},
        {"tMVN", unary<Mvn, Form::Register>},
        {"t2MVNr", unary<Mvn, Form::Register>},
        {"t2MVNs", unary<Mvn, Form::ShiftedRegister>},
        {"t2MVNi", unary<Mvn, Form::ModifiedImmediate>},
        {"t2MOVTi16",
         [](Domain &c, Insn i) {
           assign(c, i[0], field(operand(c, i, 1), 0, 16) | constant(i[2] << 16));
         }},
        {"tADR",
         [](Domain &c, Insn i) { c.set(i[0], constant((programCounter(i) & ~3U) + 4 * i[1])); }},
        {"t2ADR",
         [](Domain &c, Insn i) { assign(c, i[0], constant((programCounter(i) & ~3U) + i[1])); }},

        {"tROR", shiftRegister<Shift::Ror>},
        {"t2RRX", shiftImmediate<Shift::Rrx>},
    };
    addWideForms<And>(rules, "t2AND");
    addWideForms<Bic>(rules, "t2BIC");
    addWideForms<Orr>(rules, "t2ORR");
    addWideForms<Orn>(rules, "t2ORN");
    addWideForms<Eor>(rules, "t2EOR");
    addWideForms<Add>(rules, "t2ADD");
    addWideForms<Adc>(rules, "t2ADC");
    addWideForms<Sub>(rules, "t2SUB");
    addWideForms<Sbc>(rules, "t2SBC");
    addWideForms<Rsb>(rules, "t2RSB");
    addShifts<Shift::Lsl>(rules, "LSL");
    addShifts<Shift::Lsr>(rules, "LSR");
    addShifts<Shift::Asr>(rules, "ASR");
    addShifts<Shift::Ror>(rules, "ROR");
    return rules;
  }
};

} // namespace atomc::machine::thumb
