#pragma once

#include "targets/isa/thumb/kernels/assembler.h"

#include <optional>

namespace atomc::target::cortex_m {

/// Thumb-2 code without branches, on values that are each written once. `write` finds registers for
/// them, and what it adds to move and spill them leaves the flags alone.
class StraightLine {
public:
  struct Value {
    unsigned number = 0;
  };
  using Values = std::vector<Value>;

  /// What a register holds on entry.
  Value argument(Reg reg);
  Value constant(std::uint32_t word);
  /// `count` words, from the one at `first`.
  Values load(Value pointer, unsigned first, unsigned count);
  /// One word or two.
  void store(Value pointer, unsigned first, const Values &words);
  /// `mnemonic result, operands..., immediates...`.
  Value compute(const std::string &mnemonic, const Values &operands,
                const std::vector<std::uint32_t> &immediates = {});
  /// The low and the high word of x * y plus up to two addends.
  std::pair<Value, Value> multiplyAdd(Value x, Value y, Values addends);

  /// As the body of a kernel that saves all registers.
  void write(Assembler &out) const;

private:
  struct Instruction {
    std::string mnemonic;
    Values results, operands;
    /// Each result starts as the value at its position here.
    Values overwritten;
    std::vector<std::uint32_t> immediates;
    /// Makes the last operand an address.
    std::optional<unsigned> offset;
  };
  struct Origin {
    std::optional<Reg> argument;
    std::optional<std::uint32_t> constant;
  };
  class Allocator;

  Value fresh(Origin origin);

  std::vector<Instruction> code_;
  std::vector<Origin> origins_;
  std::map<std::uint32_t, Value> constants_;
};

/// Whether a data-processing instruction of Thumb-2 can hold the word.
bool isImmediate(std::uint32_t word);

} // namespace atomc::target::cortex_m
