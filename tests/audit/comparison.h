#pragma once

#include "encodings.h"

namespace atomc::audit::testing {

struct Comparison {
  /// For each opcode, how often both the rule and the simulator ran it.
  std::map<std::string, unsigned> runs;
  /// For each opcode whose rule is wrong, the first case that shows it.
  std::map<std::string, std::string> mismatches;
};

/// Runs each opcode `casesPerOpcode` times on random states with random unknown bits.
///
/// The simulator must give every bit that the rule calls known, and the same next instruction.
/// Then the unknown bits of one secret at a time are drawn again. That may change no output that
/// the rule keeps free of that secret, and no exact count of cycles.
Comparison compare(const Architecture &architecture, const Semantics &semantics,
                   const Encodings &encodings, unsigned casesPerOpcode, Random &random);

} // namespace atomc::audit::testing
