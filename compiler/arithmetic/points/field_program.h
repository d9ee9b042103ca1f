#pragma once

#include <gmpxx.h>

#include <optional>
#include <vector>

/// Point operations on one curve, as straight-line programs over its field.
namespace atomc::arithmetic {

/// An index into FieldProgram::steps. It stands for a field element or for a mask.
using Value = unsigned;

struct FieldStep {
  enum class Op {
    // Elements.
    Coordinate, ///< number `coordinate` of the operand `source`
    Constant,   ///< `constant`
    Add,
    Subtract,
    Halve,
    Multiply,
    Square,
    Invert, ///< of zero it is any element
    Select, ///< `operands[0] ? operands[1] : operands[2]`

    // Masks.
    Flag,  ///< whether the operand `source` is marked as the point at infinity
    Truth, ///< whether `constant` is not zero
    Equal, ///< of two elements
    And,
    Or,
    Not,
  };

  Op op = Op::Constant;
  std::vector<Value> operands;
  unsigned source = 0;
  unsigned coordinate = 0;
  mpz_class constant;
  /// Whether it only serves the inputs that the formula gets wrong.
  bool guard = false;

  bool isMask() const { return op >= Op::Flag; }
};

/// Each step follows its operands, and is performed.
struct FieldProgram {
  std::vector<FieldStep> steps;
  /// The coordinates that it stores, and the flag after them.
  std::vector<Value> coordinates;
  std::optional<Value> flag;
  /// The mask that it returns.
  std::optional<Value> answer;
};

} // namespace atomc::arithmetic
