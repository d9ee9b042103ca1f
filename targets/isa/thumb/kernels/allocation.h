#pragma once

#include "targets/isa/thumb/kernels/straight_line.h"

namespace atomc::target::cortex_m {

/// Straight-line code with its registers found, for the Cortex-M4. What is added to move and spill
/// values leaves the flags alone.
class Allocation {
public:
  static constexpr unsigned mostRegisters = 14;

  explicit Allocation(const StraightLine &program, unsigned registers = mostRegisters);

  /// An estimate, by which to choose among programs.
  unsigned cycles() const;
  void write(Assembler &out, const std::string &name, std::string_view contract) const;

  /// An instruction on ranges. A range is one stay of a register, through which it may be
  /// overwritten in place. The first ranges are the arguments, in the order of their registers.
  struct Step {
    std::string_view mnemonic;
    llvm::SmallVector<unsigned, 2> results, operands;
    llvm::SmallVector<std::uint32_t, 2> immediates;
    /// Makes the last operand an address.
    std::optional<unsigned> offset;
    /// The value whose place on the stack is the address.
    std::optional<unsigned> spilled;
  };

private:
  /// For each range, the last step that has it.
  std::vector<int> lastSteps() const;
  void groupLoads();

  unsigned registers_;
  unsigned rangeCount_ = 0;
  std::vector<Step> steps_;
};

} // namespace atomc::target::cortex_m
