#pragma once

#include "targets/isa/thumb/kernels/assembler.h"

#include <llvm/ADT/SmallVector.h>

#include <optional>

namespace atomc::target::cortex_m {

/// Thumb-2 code without branches, on values that are each written once.
class StraightLine {
public:
  struct Value {
    unsigned number = 0;
  };
  using Values = llvm::SmallVector<Value, 3>;

  /// What a register holds on entry.
  Value argument(Reg reg);
  Value constant(std::uint32_t word);
  /// The word at that index. A load may move up, but never past a `store`.
  Value load(Value pointer, unsigned index);
  void store(Value pointer, unsigned index, Value word);
  /// `mnemonic result, operands..., immediates...`, for a mnemonic that is a literal.
  Value compute(std::string_view mnemonic, const Values &operands,
                const llvm::SmallVector<std::uint32_t, 2> &immediates = {});
  /// The low and the high word of x * y plus up to two addends.
  std::pair<Value, Value> multiplyAdd(Value x, Value y, Values addends);
  /// Says that a result is always zero. Its register then serves for the next missing addend.
  void noteZero(Value value);

  struct Instruction {
    std::string_view mnemonic;
    Values results, operands;
    /// Each result starts as the value at its position here.
    Values overwritten;
    llvm::SmallVector<std::uint32_t, 2> immediates;
    /// Makes the last operand an address.
    std::optional<unsigned> offset;
  };
  struct Origin {
    std::optional<Reg> argument;
    std::optional<std::uint32_t> constant;
  };
  const std::vector<Instruction> &instructions() const { return code_; }
  /// By the number of the value.
  const std::vector<Origin> &origins() const { return origins_; }

private:
  Value fresh(Origin origin);

  std::vector<Instruction> code_;
  std::vector<Origin> origins_;
  std::map<std::uint32_t, Value> constants_;
  std::optional<Value> spareZero_;
};

/// Whether a data-processing instruction of Thumb-2 can hold the word.
bool isImmediate(std::uint32_t word);

} // namespace atomc::target::cortex_m
