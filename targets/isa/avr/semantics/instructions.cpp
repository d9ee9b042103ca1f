#include "targets/isa/avr/semantics/instructions.h"

#include "check/flow/core.h"
#include "support/wording.h"
#include "targets/isa/avr/semantics/far_tables.h"

#include <llvm/ADT/StringExtras.h>

// No AVR instruction takes a time that depends on data, other than by branching or skipping.

namespace atomc::audit {
namespace avr {
namespace {

using Insn = const Instruction &;

constexpr unsigned zPointer = 30;
constexpr unsigned returnAddressBytes = 3;
/// The data addresses of the I/O space and of the RAM.
constexpr std::uint32_t ioStart = 0x20;
constexpr std::uint32_t ramStart = 0x200;
enum Port : std::uint32_t { RampzPort = 0x5b, EindPort, SplPort, SphPort, SregPort };

Value pair(Core &core, unsigned low) {
  return core.get(low) | core.get(low + 1) << 8;
}

void setPair(Core &core, unsigned low, Value value) {
  core.set(low, field(value, 0, 8));
  core.set(low + 1, field(value, 8, 8));
}

Value plus(Value address, int offset) {
  return add(address, constant(offset & 0xffff), {}, 16).value;
}

void setResultFlags(Core &core, Value result, Value overflow, unsigned width = 8) {
  const Value negative = bit(result, width - 1);
  core.set(N, negative);
  core.set(V, overflow);
  core.set(S, negative ^ overflow);
  core.set(Z, isZero(result));
}

// Arithmetic

/// Where most of the time goes: no flag of a wholly unknown byte is worth working out.
bool setFlagsOfUnknown(Core &core, Value result) {
  if (result.unknown != 0xff)
    return false;
  for (const unsigned flag : {Z, N, V, S, H})
    core.set(flag, {0, 1, result.labels, result.origin});
  return true;
}

Value addBytes(Core &core, Value a, Value b, Value carry) {
  const Sum sum = add(a, b, carry, 8);
  core.set(C, sum.carry);
  if (!setFlagsOfUnknown(core, sum.value)) {
    setResultFlags(core, sum.value, overflowed(a, b, sum.value, 8));
    core.set(H, bit(a ^ b ^ sum.value, 4));
  }
  return sum.value;
}

Value subtractBytes(Core &core, Value a, Value b, bool withBorrow) {
  const Value zeroSoFar = withBorrow ? core.get(Z) : constant(1);
  const Value complement = b ^ constant(0xff);
  const Sum sum = add(a, complement, withBorrow ? !core.get(C) : constant(1), 8);
  core.set(C, !sum.carry);
  if (!setFlagsOfUnknown(core, sum.value)) {
    setResultFlags(core, sum.value, overflowed(a, complement, sum.value, 8));
    core.set(H, bit(a ^ b ^ sum.value, 4));
  }
  core.set(Z, core.get(Z) & zeroSoFar);
  return sum.value;
}

/// A register less itself gives what zero less zero gives, whatever it holds.
Value subtractRegisters(Core &core, unsigned a, unsigned b, bool withBorrow) {
  return a == b ? subtractBytes(core, {}, {}, withBorrow)
                : subtractBytes(core, core.get(a), core.get(b), withBorrow);
}

void setShifted(Core &core, unsigned index, Value result, Value carry) {
  core.set(index, result);
  core.set(C, carry);
  setResultFlags(core, result, bit(result, 7) ^ carry);
}

template <bool withCarry> void addRegisters(Core &core, Insn i) {
  const Value a = core.get(i[1]);
  const Value carry = withCarry ? core.get(C) : Value{};
  if (i[1] != i[2])
    return core.set(i[0], addBytes(core, a, core.get(i[2]), carry));
  // This is lsl or rol.
  setShifted(core, i[0], field(a, 0, 7) << 1 | carry, bit(a, 7));
  core.set(H, bit(a, 3));
}

template <bool withBorrow> void subtract(Core &core, Insn i) {
  core.set(i[0], subtractRegisters(core, i[1], i[2], withBorrow));
}

template <bool withBorrow> void subtractImmediate(Core &core, Insn i) {
  core.set(i[0], subtractBytes(core, core.get(i[1]), constant(i[2] & 0xff), withBorrow));
}

template <int sign> void addToWord(Core &core, Insn i) {
  const Value a = pair(core, i[0]);
  const Value b = constant(sign > 0 ? i[2] : ~i[2] & 0xffff);
  const Sum sum = add(a, b, constant(sign < 0), 16);
  setPair(core, i[0], sum.value);
  core.set(C, sign > 0 ? sum.carry : !sum.carry);
  setResultFlags(core, sum.value, overflowed(a, b, sum.value, 16), 16);
}

template <unsigned addend> void count(Core &core, Insn i) {
  const Value a = core.get(i[0]);
  const Value sum = add(a, constant(addend), {}, 8).value;
  core.set(i[0], sum);
  setResultFlags(core, sum, overflowed(a, constant(addend), sum, 8));
}

void setLogical(Core &core, unsigned index, Value result) {
  core.set(index, result);
  setResultFlags(core, result, {});
}

void shiftRight(Core &core, Insn i, Value top) {
  const Value a = core.get(i[0]);
  setShifted(core, i[0], a >> 1 | top << 7, bit(a, 0));
}

template <bool signedA, bool signedB, bool fractional> void multiplyBytes(Core &core, Insn i) {
  const Value a = core.get(i[0]);
  const Value b = core.get(i[1]);
  const Value product =
      multiply(signedA ? signExtended(a, 8) : a, signedB ? signExtended(b, 8) : b).low;
  const Value result = field(fractional ? product << 1 : product, 0, 16);
  setPair(core, 0, result);
  core.set(C, bit(product, 15));
  core.set(Z, isZero(result));
}

Value withBit(Value byte, unsigned index, Value value) {
  return (byte & constant(0xff & ~(1U << index))) | value << index;
}

RuleTable arithmetic() {
  return {
      {"ADDRdRr", addRegisters<false>},
      {"ADCRdRr", addRegisters<true>},
      {"SUBRdRr", subtract<false>},
      {"SBCRdRr", subtract<true>},
      {"SUBIRdK", subtractImmediate<false>},
      {"SBCIRdK", subtractImmediate<true>},
      {"CPRdRr", [](Core &c, Insn i) { subtractRegisters(c, i[0], i[1], false); }},
      {"CPCRdRr", [](Core &c, Insn i) { subtractRegisters(c, i[0], i[1], true); }},
      {"CPIRdK", [](Core &c, Insn i) { subtractBytes(c, c.get(i[0]), constant(i[1]), false); }},
      {"NEGRd", [](Core &c, Insn i) { c.set(i[0], subtractBytes(c, {}, c.get(i[0]), false)); }},
      {"ADIWRdK", addToWord<1>},
      {"SBIWRdK", addToWord<-1>},
      {"INCRd", count<1>},
      {"DECRd", count<0xff>},
      {"ANDRdRr", [](Core &c, Insn i) { setLogical(c, i[0], c.get(i[1]) & c.get(i[2])); }},
      {"ANDIRdK", [](Core &c, Insn i) { setLogical(c, i[0], c.get(i[1]) & constant(i[2])); }},
      {"ORRdRr", [](Core &c, Insn i) { setLogical(c, i[0], c.get(i[1]) | c.get(i[2])); }},
      {"ORIRdK", [](Core &c, Insn i) { setLogical(c, i[0], c.get(i[1]) | constant(i[2])); }},
      {"EORRdRr",
       [](Core &c, Insn i) {
         setLogical(c, i[0], i[1] == i[2] ? Value{} : c.get(i[1]) ^ c.get(i[2]));
       }},
      {"COMRd",
       [](Core &c, Insn i) {
         setLogical(c, i[0], c.get(i[0]) ^ constant(0xff));
         c.set(C, constant(1));
       }},
      {"LSRRd", [](Core &c, Insn i) { shiftRight(c, i, {}); }},
      {"RORRd", [](Core &c, Insn i) { shiftRight(c, i, c.get(C)); }},
      {"ASRRd", [](Core &c, Insn i) { shiftRight(c, i, bit(c.get(i[0]), 7)); }},
      {"SWAPRd",
       [](Core &c, Insn i) { c.set(i[0], c.get(i[0]) >> 4 | field(c.get(i[0]), 0, 4) << 4); }},
      {"MULRdRr", multiplyBytes<false, false, false>},
      {"MULSRdRr", multiplyBytes<true, true, false>},
      {"MULSURdRr", multiplyBytes<true, false, false>},
      {"FMUL", multiplyBytes<false, false, true>},
      {"FMULS", multiplyBytes<true, true, true>},
      {"FMULSU", multiplyBytes<true, false, true>},
      {"BST", [](Core &c, Insn i) { c.set(T, bit(c.get(i[0]), i[1])); }},
      {"BLD", [](Core &c, Insn i) { c.set(i[0], withBit(c.get(i[0]), i[2], c.get(T))); }},
      {"BSETs", [](Core &c, Insn i) { c.set(C + i[0], constant(1)); }},
      {"BCLRs", [](Core &c, Insn i) { c.set(C + i[0], {}); }},
  };
}

// Moves

Value readData(Core &core, Value address) {
  if (!address.known() || address.bits >= ramStart)
    return core.load(address, 1);
  switch (address.bits) {
  case RampzPort:
    return core.copyOf(RAMPZ);
  case EindPort:
    return core.copyOf(EIND);
  case SplPort:
  case SphPort:
    return field(core.get(SP), 8 * (address.bits - SplPort), 8);
  case SregPort: {
    Value status;
    for (unsigned index = 0; index < 8; ++index)
      status = status | core.get(C + index) << index;
    return status;
  }
  default:
    if (address.bits < ioStart)
      core.giveUp("reads a register by its address");
    return core.load(address, 1);
  }
}

void writeData(Core &core, Value address, Value value) {
  if (!address.known() || address.bits >= ramStart)
    return core.store(address, 1, value);
  value = core.inspect(value);
  switch (address.bits) {
  case RampzPort:
    return core.set(RAMPZ, value);
  case EindPort:
    return core.set(EIND, value);
  case SplPort:
    return core.setStackPointer((core.get(SP) & constant(0xff00)) | value);
  case SphPort:
    // The low half follows. Meanwhile only an interrupt could use the stack.
    return core.setStackPointer(value << 8 | field(core.get(SP), 0, 8), core.get(I) != Value{});
  case SregPort:
    for (unsigned index = 0; index < 8; ++index)
      core.set(C + index, bit(value, index));
    return;
  default:
    if (address.bits < ioStart)
      core.giveUp("writes to a register by its address");
    core.store(address, 1, value);
  }
}

/// The address for X+, or for -X; the pointer is moved.
template <int change> Value stepPointer(Core &core, unsigned pointer, unsigned data) {
  if (data / 2 == pointer / 2)
    core.giveUp("has an undefined result");
  const Value before = pair(core, pointer);
  const Value after = plus(before, change);
  setPair(core, pointer, after);
  return change < 0 ? after : before;
}

template <int change> void loadStepping(Core &core, Insn i) {
  core.set(i[0], readData(core, stepPointer<change>(core, i[1], i[0])));
}

template <int change> void storeStepping(Core &core, Insn i) {
  writeData(core, stepPointer<change>(core, i[0], i[2]), core.copyOf(i[2]));
}

template <bool extended, bool increment> void loadProgram(Core &core, Insn i) {
  const unsigned to = i.operandCount != 0 ? i[0] : 0;
  const Value address = pair(core, zPointer) | (extended ? core.get(RAMPZ) << 16 : Value{});
  core.set(to, core.loadConstant(address, 1));
  if (const Symbol *table = missedTable(core, i.address, address))
    core.noteGap("seems to miss the table " + quote(table->name) + " at 0x" +
                 llvm::utohexstr(table->address, true) + ": its address is cut to 16 bits");
  if (!increment)
    return;
  if (to >= zPointer)
    core.giveUp("has an undefined result");
  const Value next = address + constant(1);
  setPair(core, zPointer, next);
  if (extended)
    core.set(RAMPZ, field(next, 16, 8));
}

void push(Core &core, Value value, unsigned bytes) {
  const Value lowered = plus(core.get(SP), -static_cast<int>(bytes));
  core.store(plus(lowered, 1), bytes, value, ByteOrder::Big);
  core.setStackPointer(lowered);
}

Value pop(Core &core, unsigned bytes) {
  const Value value = core.load(plus(core.get(SP), 1), bytes, ByteOrder::Big);
  core.setStackPointer(plus(core.get(SP), bytes));
  return value;
}

RuleTable moves() {
  return {
      {"NOP", [](Core &, Insn) {}},
      {"WDR", [](Core &, Insn) {}},
      {"LDIRdK", [](Core &c, Insn i) { c.set(i[0], constant(i[1])); }},
      {"MOVRdRr", [](Core &c, Insn i) { c.set(i[0], c.copyOf(i[1])); }},
      {"MOVWRdRr",
       [](Core &c, Insn i) {
         c.set(i[0], c.copyOf(i[1]));
         c.set(i[0] + 1, c.copyOf(i[1] + 1));
       }},
      {"LDRdPtr", [](Core &c, Insn i) { c.set(i[0], readData(c, pair(c, i[1]))); }},
      {"LDRdPtrPi", loadStepping<1>},
      {"LDRdPtrPd", loadStepping<-1>},
      {"LDDRdPtrQ", [](Core &c, Insn i) { c.set(i[0], readData(c, plus(pair(c, i[1]), i[2]))); }},
      {"LDSRdK", [](Core &c, Insn i) { c.set(i[0], readData(c, constant(i[1]))); }},
      {"INRdA", [](Core &c, Insn i) { c.set(i[0], readData(c, constant(ioStart + i[1]))); }},
      {"STPtrRr", [](Core &c, Insn i) { writeData(c, pair(c, i[0]), c.copyOf(i[1])); }},
      {"STPtrPiRr", storeStepping<1>},
      {"STPtrPdRr", storeStepping<-1>},
      {"STDPtrQRr",
       [](Core &c, Insn i) { writeData(c, plus(pair(c, i[0]), i[1]), c.copyOf(i[2])); }},
      {"STSKRr", [](Core &c, Insn i) { writeData(c, constant(i[0]), c.copyOf(i[1])); }},
      {"OUTARr", [](Core &c, Insn i) { writeData(c, constant(ioStart + i[0]), c.copyOf(i[1])); }},
      {"SBIAb", [](Core &c, Insn i) { writeData(c, constant(ioStart + i[0]), {}); }},
      {"CBIAb", [](Core &c, Insn i) { writeData(c, constant(ioStart + i[0]), {}); }},
      {"PUSHRr", [](Core &c, Insn i) { push(c, c.copyOf(i[0]), 1); }},
      {"POPRd", [](Core &c, Insn i) { c.set(i[0], pop(c, 1)); }},
      {"LPM", loadProgram<false, false>},
      {"LPMRdZ", loadProgram<false, false>},
      {"LPMRdZPi", loadProgram<false, true>},
      {"ELPM", loadProgram<true, false>},
      {"ELPMRdZ", loadProgram<true, false>},
      {"ELPMRdZPi", loadProgram<true, true>},
  };
}

// Control

void branchIf(Core &core, Insn i, Value condition) {
  if (core.decide(condition, Finding::Kind::Branch))
    core.jump(i.end() + i[i.operandCount - 1]);
}

template <unsigned flag, bool set> void branch(Core &core, Insn i) {
  branchIf(core, i, set ? core.get(flag) : !core.get(flag));
}

void skipIf(Core &core, Value condition) {
  if (core.decide(condition, Finding::Kind::Skip))
    core.skipNext();
}

/// Bits can be named only in the first 32 ports, which are all peripherals.
Value portBit(Core &core, Insn i) {
  return bit(readData(core, constant(ioStart + i[0])), i[1]);
}

Value extendedTarget(Core &core) {
  return pair(core, zPointer) | core.get(EIND) << 16;
}

RuleTable control() {
  return {
      {"BREQk", branch<Z, true>},
      {"BRNEk", branch<Z, false>},
      {"BRLOk", branch<C, true>},
      {"BRSHk", branch<C, false>},
      {"BRMIk", branch<N, true>},
      {"BRPLk", branch<N, false>},
      {"BRLTk", branch<S, true>},
      {"BRGEk", branch<S, false>},
      {"BRBSsk", [](Core &c, Insn i) { branchIf(c, i, c.get(C + i[0])); }},
      {"BRBCsk", [](Core &c, Insn i) { branchIf(c, i, !c.get(C + i[0])); }},
      {"CPSE",
       [](Core &c, Insn i) {
         skipIf(c, i[0] == i[1] ? constant(1) : isZero(c.get(i[0]) ^ c.get(i[1])));
       }},
      {"SBRCRrB", [](Core &c, Insn i) { skipIf(c, !bit(c.get(i[0]), i[1])); }},
      {"SBRSRrB", [](Core &c, Insn i) { skipIf(c, bit(c.get(i[0]), i[1])); }},
      {"SBICAb", [](Core &c, Insn i) { skipIf(c, !portBit(c, i)); }},
      {"SBISAb", [](Core &c, Insn i) { skipIf(c, portBit(c, i)); }},
      {"RJMPk", [](Core &c, Insn i) { c.jump(i.end() + i[0]); }},
      {"JMPk", [](Core &c, Insn i) { c.jump(i[0]); }},
      {"IJMP", [](Core &c, Insn) { c.jumpThrough(pair(c, zPointer)); }},
      {"EIJMP", [](Core &c, Insn) { c.jumpThrough(extendedTarget(c)); }},
      {"RCALLk", [](Core &c, Insn i) { c.call(i.end() + i[0]); }},
      {"CALLk", [](Core &c, Insn i) { c.call(i[0]); }},
      {"ICALL", [](Core &c, Insn) { c.callThrough(pair(c, zPointer)); }},
      {"EICALL", [](Core &c, Insn) { c.callThrough(extendedTarget(c)); }},
      {"RET", [](Core &c, Insn) { c.jumpThrough(pop(c, returnAddressBytes)); }},
  };
}

std::vector<RegisterInfo> registers() {
  std::vector<RegisterInfo> list;
  list.reserve(Link + 1);
  for (unsigned index = 0; index < 32; ++index)
    list.push_back({"r" + std::to_string(index), 8, index == 1 ? Value{} : unknownValue(8)});
  for (const char flag : std::string_view("CZNVSHTI"))
    list.push_back({std::string("flag ") + flag, 1, flag == 'I' ? constant(1) : unknownValue(1)});
  list.insert(list.end(), {{"SP", 16},
                           {"RAMPZ", 8, unknownValue(8)},
                           {"EIND", 8},
                           {"the return address", 8 * returnAddressBytes}});
  return list;
}

Architecture describe() {
  RuleTable rules = arithmetic();
  rules.merge(moves());
  rules.merge(control());
  return {
      .target = "avr",
      .triple = "avr",
      .cpu = "atmega2560",
      .rules = std::move(rules),
      .registers = registers(),
      // LLVM calls a pair R25R24.
      .registerNamed = [](std::string_view name) -> unsigned {
        return std::stoi(std::string(name.substr(name.rfind('R') + 1)));
      },
      .stackPointer = SP,
      .link = Link,
      .registerBytes = 1,
      .pointerBytes = 2,
      .argumentRegisters = {24, 22, 20, 18, 16, 14, 12, 10, 8},
      .resultRegister = [](unsigned bytes) { return 26 - std::bit_ceil(std::max(bytes, 2U)); },
      .stackBias = 1,
      .codeShift = 1,
      .dataSpace = 0x800000,
      .layout = {.stackTop = 0x6200,
                 .stackBytes = 0x4000,
                 .buffers = 0x6400,
                 .buffersEnd = 0xff00,
                 .bufferSpacing = 0x100,
                 .unknownBufferBytes = 0x1000,
                 .exit = 0x1fffffe},
      .peripheralAt = [](std::uint32_t address) { return address < ramStart; },
      .enter = [](Core &core) { push(core, core.copyOf(Link), returnAddressBytes); },
  };
}

} // namespace
} // namespace avr

const Architecture &avrArchitecture() {
  static const Architecture architecture = avr::describe();
  return architecture;
}

} // namespace atomc::audit
