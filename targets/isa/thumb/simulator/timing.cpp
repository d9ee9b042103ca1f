#include "targets/isa/thumb/simulator/timing.h"

#include "machine/effects.h"

#include <llvm/Support/Regex.h>

#include <algorithm>
#include <map>

namespace atomc::simulator::cortex_m {
namespace {

struct Row {
  /// A pattern for the whole of LLVM's opcode.
  const char *opcodes;
  /// On a core that does not overlap transfers, and on one that does.
  std::uint8_t plain, overlapping;
  Pipelining pipelining = Pipelining::None;
  /// Whether it moves several words, and takes a further cycle for each.
  bool multiple = false;
};

/// The first row that matches counts. The times are those of Arm's technical reference manuals:
/// DDI 0432C, table 3-1, for the Cortex-M0, and DDI 0439D, section 3.3, for the Cortex-M4.
constexpr Row rows[] = {
    {"t2?(LDM|STM|PUSH|POP|LDRD|STRD).*", 1, 1, Pipelining::None, true},
    // A store at a constant offset, without writeback, runs beside the next instruction.
    {"t2?STR[BH]?(i|spi|i8|i12|T)", 2, 1},
    // An exclusive store writes a status, and is pipelined as a load.
    {"t2?(LDR|STREX|PL[DI]).*", 2, 2, Pipelining::Load},
    {"t2?STR.*", 2, 2, Pipelining::Store},
    {"t2TB[BH]", 6 - refillCycles, 6 - refillCycles},
    {"tBL", 2, 1},
    {"t2IT", 1, 1, Pipelining::Folds},
    // A division takes 2 to 12, by its operands, and the system instructions of an M4 take 1 or 2.
    {"t2[SU]DIV", 12, 12, Pipelining::Computes},
    {"t2(MRS|MSR).*", 4, 2},
    {"tCPS", 1, 2},
    {"t2ISB", 4, 1 + refillCycles},
    {"t2(DMB|DSB|CLREX|HINT)", 4, 1},
    {".*", 1, 1, Pipelining::Computes},
};

/// A single load into pc takes at least 5 with the refill.
constexpr std::uint8_t loadedJumpCycles = 5 - refillCycles;

const Row &rowOf(const std::string &opcode) {
  static std::map<std::string, const Row *> found;
  const Row *&row = found[opcode];
  if (!row)
    row = std::ranges::find_if(rows, [&](const Row &candidate) {
      return llvm::Regex(std::string("^(") + candidate.opcodes + ")$").match(opcode);
    });
  return *row;
}

} // namespace

Timing timingOf(const machine::Architecture &architecture,
                const machine::Instruction &instruction) {
  const Row &row = rowOf(instruction.opcode);
  const bool overlaps = architecture.core->overlapsTransfers;
  // Unicorn also runs what no check follows, such as most of the DSP extension. LLVM's list of
  // operands serves for those.
  const machine::Effects effects =
      machine::effectsOf(architecture, instruction)
          .value_or(machine::Effects{
              .registers = instruction.results,
              .addressing = row.pipelining == Pipelining::Computes ? 0 : instruction.inputs});
  // The coprocessors' encodings include those of the FPU.
  const bool coprocessor = (instruction.encoding & 0xec00) == 0xec00;
  Timing timing{.bytes = std::max<std::uint8_t>(instruction.size, 2),
                .valid = instruction.size != 0 && !coprocessor,
                .cycles = overlaps ? row.overlapping : row.plain,
                .conditionals = static_cast<std::uint8_t>(architecture.blockLength(instruction)),
                .jumps = effects.jumps,
                .multiple = row.multiple,
                .registers = static_cast<std::uint16_t>(effects.registers),
                .addressing = static_cast<std::uint16_t>(overlaps ? effects.addressing : 0),
                .pipelining = overlaps && !effects.jumps ? row.pipelining : Pipelining::None};
  if (row.multiple)
    timing.cycles += effects.accesses + (effects.jumps && !overlaps ? 1 : 0);
  else if (effects.jumps && row.pipelining == Pipelining::Load)
    timing.cycles = loadedJumpCycles;
  return timing;
}

} // namespace atomc::simulator::cortex_m
