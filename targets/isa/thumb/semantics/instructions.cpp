#include "targets/isa/thumb/semantics/rules.h"

// The flow of control, the special registers, and the description of the cores.

namespace atomc::audit {
namespace thumb {
namespace {

/// An odd condition code is the opposite of the one before it.
Value conditionHolds(Core &core, unsigned condition) {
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
    case 6:
      return !(core.get(Z) | (core.get(N) ^ core.get(V)));
    default:
      core.giveUp("has an unpredictable condition");
    }
  };
  return condition % 2 == 0 ? even() : !even();
}

unsigned blockLength(Insn i) {
  return i.opcode == "t2IT" ? 4 - std::countr_zero(i.encoding) : 0;
}

/// ldrd and strd that first move the stack pointer, with two registers below it.
bool misjudged(std::uint32_t encoding) {
  const auto plain = [](unsigned index) { return index < SP || index == LR; };
  return (encoding & 0xff6f) == 0xe96d && plain(encoding >> 28) && plain(encoding >> 24 & 0xf);
}

void branch(Core &core, Insn i) {
  core.jump(programCounter(i) + i[0]);
}

template <bool ifZero> void compareAndBranch(Core &core, Insn i) {
  if (core.decide(isZero(core.get(i[0])), Finding::Kind::Branch) == ifZero)
    core.jump(programCounter(i) + i[1]);
}

template <unsigned bytes> void branchByTable(Core &core, Insn i) {
  const Value entry = core.load(operand(core, i, 0) + (operand(core, i, 1) << (bytes - 1)), bytes);
  assign(core, PC, constant(programCounter(i)) + (entry << 1));
}

/// Of the hints, only nop is sure to go straight on.
void hint(Core &core, Insn i) {
  if (i[0] != 0)
    core.giveUp("may wait for an event");
}

// The special registers by their numbers in mrs and msr, and the parts of the APSR that msr writes.
constexpr unsigned apsr = 0;
constexpr unsigned primask = 0x10;
constexpr unsigned writesGe = 1U << 26;
constexpr unsigned writesFlags = 1U << 27;

unsigned specialRegister(Core &core, Insn i) {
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

constexpr std::array<StatusField, 6> statusFields{{{N, 31, writesFlags},
                                                   {Z, 30, writesFlags},
                                                   {C, 29, writesFlags},
                                                   {V, 28, writesFlags},
                                                   {Q, 27, writesFlags},
                                                   {GE, 16, writesGe}}};

void readSpecial(Core &core, Insn i) {
  if (specialRegister(core, i) == primask)
    return assign(core, i[0], core.get(PRIMASK));
  Value status;
  for (const StatusField &part : statusFields)
    if (part.index < core.chip().registers.size())
      status = status | core.get(part.index) << part.position;
  assign(core, i[0], status);
}

void writeSpecial(Core &core, Insn i) {
  const Value value = operand(core, i, 1);
  if (specialRegister(core, i) == primask)
    return core.set(PRIMASK, bit(value, 0));
  const auto &registers = core.chip().registers;
  for (const StatusField &part : statusFields)
    if (part.index < registers.size() && (i.encoding & part.part))
      core.set(part.index, field(value, part.position, registers[part.index].width));
}

/// cpsid and cpsie.
void maskInterrupts(Core &core, Insn i) {
  if ((i.encoding & 0xf) != 2)
    core.giveUp("uses a special register");
  core.set(PRIMASK, constant(i.encoding >> 4 & 1));
}

RuleTable allRules() {
  constexpr Rule nothing = [](Core &, Insn) {};
  RuleTable rules{
      {"tB", branch},
      {"tBcc", branch},
      {"t2B", branch},
      {"t2Bcc", branch},
      {"tCBZ", compareAndBranch<true>},
      {"tCBNZ", compareAndBranch<false>},
      {"t2TBB", branchByTable<1>},
      {"t2TBH", branchByTable<2>},
      {"tBL", [](Core &c, Insn i) { c.call(programCounter(i) + i[0]); }},
      {"tBLXr", [](Core &c, Insn i) { c.callThrough(copyOperand(c, i, 0)); }},
      {"tBX", [](Core &c, Insn i) { c.jumpThrough(copyOperand(c, i, 0)); }},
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
  for (RuleTable part : {arithmeticRules(), productRules(), bitRules(), memoryRules()})
    rules.merge(part);
  return rules;
}

unsigned registerNamed(std::string_view name) {
  if (name == "SP" || name == "LR" || name == "PC")
    return name == "SP" ? SP : name == "LR" ? LR : PC;
  const unsigned number = name.size() > 1 ? std::atoi(std::string(name.substr(1)).c_str()) : 0;
  if (name.starts_with('R'))
    return number;
  if (name.starts_with('S'))
    return S0 + number;
  return name.starts_with('D') ? S0 + 2 * number : maxRegisters;
}

std::vector<RegisterInfo> registers(bool withExtensions) {
  std::vector<RegisterInfo> list;
  const auto define = [&](const std::string &name, unsigned width) {
    list.push_back({name, width, unknownValue(width)});
  };
  for (unsigned index = 0; index < SP; ++index)
    define("r" + std::to_string(index), 32);
  for (const char *name : {"sp", "lr", "pc"})
    define(name, 32);
  for (const char *name : {"flag N", "flag Z", "flag C", "flag V", "PRIMASK"})
    define(name, 1);
  if (withExtensions) {
    define("flag Q", 1);
    define("flags GE", 4);
    for (unsigned index = 0; index < 32; ++index)
      define("s" + std::to_string(index), 32);
  }
  return list;
}

/// LLVM refuses to decode what the core lacks, so one table serves all.
Architecture describe(const std::string &cpu, const std::string &triple, bool withExtensions) {
  return {
      .target = cpu,
      .triple = triple,
      .cpu = cpu,
      .rules = allRules(),
      .registers = registers(withExtensions),
      .registerNamed = registerNamed,
      .stackPointer = SP,
      .link = LR,
      .registerBytes = 4,
      .pointerBytes = 4,
      .argumentRegisters = {0, 1, 2, 3},
      .stackArguments = 4,
      .resultRegister = [](unsigned) { return 0U; },
      .codeTag = 1,
      .cachesFlash = true,
      .layout = {.stackTop = 0xd0100000,
                 .stackBytes = 0x48000,
                 .buffers = 0xd0200000,
                 .buffersEnd = 0xd8000000,
                 .bufferSpacing = 0x200000,
                 .unknownBufferBytes = 0x4000,
                 .exit = 0xdffffffe},
      // The Peripheral and the System region of the memory map.
      .peripheralAt =
          [](std::uint32_t address) { return address >> 29 == 2 || address >> 29 == 7; },
      .conditionHolds = conditionHolds,
      .blockLength = blockLength,
      .misjudged = misjudged,
  };
}

} // namespace
} // namespace thumb

const Architecture &cortexM0Architecture() {
  static const Architecture architecture =
      thumb::describe("cortex-m0", "thumbv6m-none-eabi", false);
  return architecture;
}

const Architecture &cortexM3Architecture() {
  static const Architecture architecture = [] {
    Architecture chip = thumb::describe("cortex-m3", "thumbv7m-none-eabi", true);
    for (const auto &[opcode, rule] : thumb::earlyEndingProductRules())
      chip.rules.at(opcode) = rule;
    return chip;
  }();
  return architecture;
}

const Architecture &cortexM23Architecture() {
  static const Architecture architecture =
      thumb::describe("cortex-m23", "thumbv8m.base-none-eabi", false);
  return architecture;
}

const Architecture &cortexM33Architecture() {
  static const Architecture architecture =
      thumb::describe("cortex-m33", "thumbv8m.main-none-eabi", true);
  return architecture;
}

const Architecture &cortexM4Architecture() {
  static const Architecture architecture =
      thumb::describe("cortex-m4", "thumbv7em-none-eabi", true);
  return architecture;
}

} // namespace atomc::audit
