#pragma once

#include "machine/domain.h"
#include "targets/isa/avr/semantics/description.h"

// No AVR instruction takes a time that depends on data, other than by branching or skipping.

namespace atomc::machine::avr {

template <typename Domain> struct Rules {
  using Word = Domain::Word;
  static constexpr auto constant = Word::constant;

  static Word pair(Domain &core, unsigned low) { return core.get(low) | core.get(low + 1) << 8; }

  static void setPair(Domain &core, unsigned low, Word value) {
    core.set(low, field(value, 0, 8));
    core.set(low + 1, field(value, 8, 8));
  }

  static Word plus(Word address, int offset) {
    return add(address, constant(offset & 0xffff), {}, 16).value;
  }

  static void setResultFlags(Domain &core, Word result, Word overflow, unsigned width = 8) {
    const Word negative = bit(result, width - 1);
    core.set(N, negative);
    core.set(V, overflow);
    core.set(S, negative ^ overflow);
    core.set(Z, isZero(result));
  }

  // Arithmetic

  static Word addBytes(Domain &core, Word a, Word b, Word carry) {
    const Sum<Word> sum = add(a, b, carry, 8);
    core.set(C, sum.carry);
    if (!core.approximateFlags({Z, N, V, S, H}, sum.value, 8)) {
      setResultFlags(core, sum.value, overflowed(a, b, sum.value, 8));
      core.set(H, bit(a, 4) ^ bit(b, 4) ^ bit(sum.value, 4));
    }
    return sum.value;
  }

  static Word subtractBytes(Domain &core, Word a, Word b, bool withBorrow) {
    const Word zeroSoFar = withBorrow ? core.get(Z) : constant(1);
    const Word inverse = complement(b, 8);
    const Sum<Word> sum = add(a, inverse, withBorrow ? !core.get(C) : constant(1), 8);
    core.set(C, !sum.carry);
    if (!core.approximateFlags({Z, N, V, S, H}, sum.value, 8)) {
      setResultFlags(core, sum.value, overflowed(a, inverse, sum.value, 8));
      core.set(H, bit(a, 4) ^ bit(b, 4) ^ bit(sum.value, 4));
    }
    core.set(Z, core.get(Z) & zeroSoFar);
    return sum.value;
  }

  /// A register less itself gives what zero less zero gives, whatever it holds.
  static Word subtractRegisters(Domain &core, unsigned a, unsigned b, bool withBorrow) {
    return a == b ? subtractBytes(core, {}, {}, withBorrow)
                  : subtractBytes(core, core.get(a), core.get(b), withBorrow);
  }

  static void setShifted(Domain &core, unsigned index, Word result, Word carry) {
    core.set(index, result);
    core.set(C, carry);
    setResultFlags(core, result, bit(result, 7) ^ carry);
  }

  template <bool withCarry> static void addRegisters(Domain &core, Insn i) {
    const Word a = core.get(i[1]);
    const Word carry = withCarry ? core.get(C) : Word{};
    if (i[1] != i[2])
      return core.set(i[0], addBytes(core, a, core.get(i[2]), carry));
    // This is lsl or rol.
    setShifted(core, i[0], field(a, 0, 7) << 1 | carry, bit(a, 7));
    core.set(H, bit(a, 3));
  }

  template <bool withBorrow> static void subtract(Domain &core, Insn i) {
    core.set(i[0], subtractRegisters(core, i[1], i[2], withBorrow));
  }

  template <bool withBorrow> static void subtractImmediate(Domain &core, Insn i) {
    core.set(i[0], subtractBytes(core, core.get(i[1]), constant(i[2] & 0xff), withBorrow));
  }

  template <int sign> static void addToWord(Domain &core, Insn i) {
    const Word a = pair(core, i[0]);
    const Word b = constant(sign > 0 ? i[2] : ~i[2] & 0xffff);
    const Sum<Word> sum = add(a, b, constant(sign < 0), 16);
    setPair(core, i[0], sum.value);
    core.set(C, sign > 0 ? sum.carry : !sum.carry);
    setResultFlags(core, sum.value, overflowed(a, b, sum.value, 16), 16);
  }

  template <unsigned addend> static void count(Domain &core, Insn i) {
    const Word a = core.get(i[0]);
    const Word sum = add(a, constant(addend), {}, 8).value;
    core.set(i[0], sum);
    setResultFlags(core, sum, overflowed(a, constant(addend), sum, 8));
  }

  static void setLogical(Domain &core, unsigned index, Word result) {
    core.set(index, result);
    setResultFlags(core, result, {});
  }

  static void shiftRight(Domain &core, Insn i, Word top) {
    const Word a = core.get(i[0]);
    setShifted(core, i[0], a >> 1 | top << 7, bit(a, 0));
  }

  template <bool signedA, bool signedB, bool fractional>
  static void multiplyBytes(Domain &core, Insn i) {
    const Word a = core.get(i[0]);
    const Word b = core.get(i[1]);
    const Word product =
        multiply(signedA ? signExtended(a, 8, 16) : a, signedB ? signExtended(b, 8, 16) : b, 16)
            .low;
    const Word result = fractional ? field(product, 0, 15) << 1 : product;
    setPair(core, 0, result);
    core.set(C, bit(product, 15));
    core.set(Z, isZero(result));
  }

  static Word withBit(Word byte, unsigned index, Word value) {
    return (byte & constant(0xff & ~(1U << index))) | value << index;
  }

  static RuleTable<Domain> arithmetic() {
    return {
        {"ADDRdRr", addRegisters<false>},
        {"ADCRdRr", addRegisters<true>},
        {"SUBRdRr", subtract<false>},
        {"SBCRdRr", subtract<true>},
        {"SUBIRdK", subtractImmediate<false>},
        {"SBCIRdK", subtractImmediate<true>},
        {"CPRdRr", [](Domain &c, Insn i) { subtractRegisters(c, i[0], i[1], false); }},
        {"CPCRdRr", [](Domain &c, Insn i) { subtractRegisters(c, i[0], i[1], true); }},
        {"CPIRdK", [](Domain &c, Insn i) { subtractBytes(c, c.get(i[0]), constant(i[1]), false); }},
        {"NEGRd", [](Domain &c, Insn i) { c.set(i[0], subtractBytes(c, {}, c.get(i[0]), false)); }},
        {"ADIWRdK", addToWord<1>},
        {"SBIWRdK", addToWord<-1>},
        {"INCRd", count<1>},
        {"DECRd", count<0xff>},
        {"ANDRdRr", [](Domain &c, Insn i) { setLogical(c, i[0], c.get(i[1]) & c.get(i[2])); }},
        {"ANDIRdK", [](Domain &c, Insn i) { setLogical(c, i[0], c.get(i[1]) & constant(i[2])); }},
        {"ORRdRr", [](Domain &c, Insn i) { setLogical(c, i[0], c.get(i[1]) | c.get(i[2])); }},
        {"ORIRdK", [](Domain &c, Insn i) { setLogical(c, i[0], c.get(i[1]) | constant(i[2])); }},
        {"EORRdRr",
         [](Domain &c, Insn i) {
           setLogical(c, i[0], i[1] == i[2] ? Word{} : c.get(i[1]) ^ c.get(i[2]));
         }},
        {"COMRd",
         [](Domain &c, Insn i) {
           setLogical(c, i[0], complement(c.get(i[0]), 8));
           c.set(C, constant(1));
         }},
        {"LSRRd", [](Domain &c, Insn i) { shiftRight(c, i, {}); }},
        {"RORRd", [](Domain &c, Insn i) { shiftRight(c, i, c.get(C)); }},
        {"ASRRd", [](Domain &c, Insn i) { shiftRight(c, i, bit(c.get(i[0]), 7)); }},
        {"SWAPRd",
         [](Domain &c, Insn i) { c.set(i[0], c.get(i[0]) >> 4 | field(c.get(i[0]), 0, 4) << 4); }},
        {"MULRdRr", multiplyBytes<false, false, false>},
        {"MULSRdRr", multiplyBytes<true, true, false>},
        {"MULSURdRr", multiplyBytes<true, false, false>},
        {"FMUL", multiplyBytes<false, false, true>},
        {"FMULS", multiplyBytes<true, true, true>},
        {"FMULSU", multiplyBytes<true, false, true>},
        {"BST", [](Domain &c, Insn i) { c.set(T, bit(c.get(i[0]), i[1])); }},
        {"BLD", [](Domain &c, Insn i) { c.set(i[0], withBit(c.get(i[0]), i[2], c.get(T))); }},
        {"BSETs", [](Domain &c, Insn i) { c.set(C + i[0], constant(1)); }},
        {"BCLRs", [](Domain &c, Insn i) { c.set(C + i[0], {}); }},
    };
  }

  // Moves

  static Word readData(Domain &core, Word address) {
    const Bits port = constantOf(address).value_or(ramStart);
    if (port >= ramStart)
      return core.load(address, 1);
    core.addressesPort(port, /*stores=*/false);
    switch (port) {
    case RampzPort:
      return core.copyOf(RAMPZ);
    case EindPort:
      return core.copyOf(EIND);
    case SplPort:
    case SphPort:
      return field(core.get(SP), 8 * (port - SplPort), 8);
    case SregPort: {
      Word status;
      for (unsigned index = 0; index < 8; ++index)
        status = status | core.get(C + index) << index;
      return status;
    }
    default:
      if (port < ioStart)
        core.giveUp("reads a register by its address");
      return core.load(address, 1);
    }
  }

  static void writeData(Domain &core, Word address, Word value) {
    const Bits port = constantOf(address).value_or(ramStart);
    if (port >= ramStart)
      return core.store(address, 1, value);
    core.addressesPort(port, /*stores=*/true);
    value = core.inspect(value);
    switch (port) {
    case RampzPort:
      return core.set(RAMPZ, value);
    case EindPort:
      return core.set(EIND, value);
    case SplPort:
      return core.setStackPointer((core.get(SP) & constant(0xff00)) | value);
    case SphPort:
      // The low half follows. Meanwhile only an interrupt could use the stack.
      return core.setStackPointer(value << 8 | field(core.get(SP), 0, 8),
                                  constantOf(core.get(I)) != Bits{0});
    case SregPort:
      for (unsigned index = 0; index < 8; ++index)
        core.set(C + index, bit(value, index));
      return;
    default:
      if (port < ioStart)
        core.giveUp("writes to a register by its address");
      core.store(address, 1, value);
    }
  }

  /// The address for X+, or for -X; the pointer is moved.
  template <int change> static Word stepPointer(Domain &core, unsigned pointer, unsigned data) {
    if (data / 2 == pointer / 2)
      core.giveUp("has an undefined result");
    const Word before = pair(core, pointer);
    const Word after = plus(before, change);
    setPair(core, pointer, after);
    return change < 0 ? after : before;
  }

  template <int change> static void loadStepping(Domain &core, Insn i) {
    core.set(i[0], readData(core, stepPointer<change>(core, i[1], i[0])));
  }

  template <int change> static void storeStepping(Domain &core, Insn i) {
    writeData(core, stepPointer<change>(core, i[0], i[2]), core.copyOf(i[2]));
  }

  template <bool extended, bool increment> static void loadProgram(Domain &core, Insn i) {
    const unsigned to = i.operandCount != 0 ? i[0] : 0;
    const Word address = pair(core, zPointer) | (extended ? core.get(RAMPZ) << 16 : Word{});
    core.set(to, core.loadProgram(address, 1));
    if (!increment)
      return;
    if (to >= zPointer)
      core.giveUp("has an undefined result");
    const Word next = add(address, constant(1), {}, 24).value;
    setPair(core, zPointer, next);
    if (extended)
      core.set(RAMPZ, field(next, 16, 8));
  }

  static void push(Domain &core, Word value, unsigned bytes) {
    const Word lowered = plus(core.get(SP), -static_cast<int>(bytes));
    core.store(plus(lowered, 1), bytes, value, ByteOrder::Big);
    core.setStackPointer(lowered);
  }

  static Word pop(Domain &core, unsigned bytes) {
    const Word value = core.load(plus(core.get(SP), 1), bytes, ByteOrder::Big);
    core.setStackPointer(plus(core.get(SP), bytes));
    return value;
  }

  static RuleTable<Domain> moves() {
    return {
        {"NOP", [](Domain &, Insn) {}},
        {"WDR", [](Domain &, Insn) {}},
        {"LDIRdK", [](Domain &c, Insn i) { c.set(i[0], constant(i[1])); }},
        {"MOVRdRr", [](Domain &c, Insn i) { c.set(i[0], c.copyOf(i[1])); }},
        {"MOVWRdRr",
         [](Domain &c, Insn i) {
           c.set(i[0], c.copyOf(i[1]));
           c.set(i[0] + 1, c.copyOf(i[1] + 1));
         }},
        {"LDRdPtr", [](Domain &c, Insn i) { c.set(i[0], readData(c, pair(c, i[1]))); }},
        {"LDRdPtrPi", loadStepping<1>},
        {"LDRdPtrPd", loadStepping<-1>},
        {"LDDRdPtrQ",
         [](Domain &c, Insn i) { c.set(i[0], readData(c, plus(pair(c, i[1]), i[2]))); }},
        {"LDSRdK", [](Domain &c, Insn i) { c.set(i[0], readData(c, constant(i[1]))); }},
        {"INRdA", [](Domain &c, Insn i) { c.set(i[0], readData(c, constant(ioStart + i[1]))); }},
        {"STPtrRr", [](Domain &c, Insn i) { writeData(c, pair(c, i[0]), c.copyOf(i[1])); }},
        {"STPtrPiRr", storeStepping<1>},
        {"STPtrPdRr", storeStepping<-1>},
        {"STDPtrQRr",
         [](Domain &c, Insn i) { writeData(c, plus(pair(c, i[0]), i[1]), c.copyOf(i[2])); }},
        {"STSKRr", [](Domain &c, Insn i) { writeData(c, constant(i[0]), c.copyOf(i[1])); }},
        {"OUTARr",
         [](Domain &c, Insn i) { writeData(c, constant(ioStart + i[0]), c.copyOf(i[1])); }},
        {"SBIAb", [](Domain &c, Insn i) { writeData(c, constant(ioStart + i[0]), {}); }},
        {"CBIAb", [](Domain &c, Insn i) { writeData(c, constant(ioStart + i[0]), {}); }},
        {"PUSHRr", [](Domain &c, Insn i) { push(c, c.copyOf(i[0]), 1); }},
        {"POPRd", [](Domain &c, Insn i) { c.set(i[0], pop(c, 1)); }},
        {"LPM", loadProgram<false, false>},
        {"LPMRdZ", loadProgram<false, false>},
        {"LPMRdZPi", loadProgram<false, true>},
        {"ELPM", loadProgram<true, false>},
        {"ELPMRdZ", loadProgram<true, false>},
        {"ELPMRdZPi", loadProgram<true, true>},
    };
  }

  // Control

  static void branchIf(Domain &core, Insn i, Word condition) {
    if (core.decide(condition, Choice::Branch))
      core.jump(i.end() + i[i.operandCount - 1]);
  }

  template <unsigned flag, bool set> static void branch(Domain &core, Insn i) {
    branchIf(core, i, set ? core.get(flag) : !core.get(flag));
  }

  static void skipIf(Domain &core, Word condition) {
    if (core.decide(condition, Choice::Skip))
      core.skipNext();
  }

  /// Bits can be named only in the first 32 ports, which are all peripherals.
  static Word portBit(Domain &core, Insn i) {
    return bit(readData(core, constant(ioStart + i[0])), i[1]);
  }

  static Word extendedTarget(Domain &core) { return pair(core, zPointer) | core.get(EIND) << 16; }

  static RuleTable<Domain> control() {
    return {
        {"BREQk", branch<Z, true>},
        {"BRNEk", branch<Z, false>},
        {"BRLOk", branch<C, true>},
        {"BRSHk", branch<C, false>},
        {"BRMIk", branch<N, true>},
        {"BRPLk", branch<N, false>},
        {"BRLTk", branch<S, true>},
        {"BRGEk", branch<S, false>},
        {"BRBSsk", [](Domain &c, Insn i) { branchIf(c, i, c.get(C + i[0])); }},
        {"BRBCsk", [](Domain &c, Insn i) { branchIf(c, i, !c.get(C + i[0])); }},
        {"CPSE",
         [](Domain &c, Insn i) {
           skipIf(c, i[0] == i[1] ? constant(1) : isZero(c.get(i[0]) ^ c.get(i[1])));
         }},
        {"SBRCRrB", [](Domain &c, Insn i) { skipIf(c, !bit(c.get(i[0]), i[1])); }},
        {"SBRSRrB", [](Domain &c, Insn i) { skipIf(c, bit(c.get(i[0]), i[1])); }},
        {"SBICAb", [](Domain &c, Insn i) { skipIf(c, !portBit(c, i)); }},
        {"SBISAb", [](Domain &c, Insn i) { skipIf(c, portBit(c, i)); }},
        {"RJMPk", [](Domain &c, Insn i) { c.jump(i.end() + i[0]); }},
        {"JMPk", [](Domain &c, Insn i) { c.jump(i[0]); }},
        {"IJMP", [](Domain &c, Insn) { c.jumpThrough(pair(c, zPointer)); }},
        {"EIJMP", [](Domain &c, Insn) { c.jumpThrough(extendedTarget(c)); }},
        {"RCALLk", [](Domain &c, Insn i) { c.call(i.end() + i[0]); }},
        {"CALLk", [](Domain &c, Insn i) { c.call(i[0]); }},
        {"ICALL", [](Domain &c, Insn) { c.callThrough(pair(c, zPointer)); }},
        {"EICALL", [](Domain &c, Insn) { c.callThrough(extendedTarget(c)); }},
        {"RET", [](Domain &c, Insn) { leave(c); }},
    };
  }

  static RuleTable<Domain> table() {
    RuleTable<Domain> rules = arithmetic();
    rules.merge(moves());
    rules.merge(control());
    return rules;
  }

  static void enter(Domain &core) { push(core, core.copyOf(Link), returnAddressBytes); }
  static void leave(Domain &core) { core.jumpThrough(pop(core, returnAddressBytes)); }
};

} // namespace atomc::machine::avr
