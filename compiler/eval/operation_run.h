#pragma once

#include "curves/curve.h"
#include "eval/draws.h"
#include "eval/scalar_range.h"
#include "ir/operation.h"

#include <optional>
#include <vector>

/// The reference interpreter of operations. A call gives the power, as its callee's contract says.
namespace atomc::eval {

/// An operation at one size and on one curve.
struct SizedOperation {
  /// Throws Error if the operation cannot have these sizes. The schedule must outlive this.
  SizedOperation(const ir::Schedule &operation, unsigned operandSize,
                 std::optional<curves::Curve> onCurve);

  /// Of a field whose length is fixed.
  unsigned bytesOf(const ir::Field &field) const;
  const ir::Field &fieldOf(ir::ParameterId parameter) const;

  const ir::Schedule &schedule;
  unsigned operandBytes;
  std::optional<curves::Curve> curve;
  /// The quadratic twist of a Montgomery curve. Only its equation is set.
  std::optional<curves::Curve> twist;
  OperationConstants constants;
  WrapperSizes sizes;
};

/// Of a node, or of a field.
struct OperationValue {
  /// A scalar, or the least natural number that has a residue.
  mpz_class number;
  curves::Point point;
  bool onTwist = false;
  /// The length of an input that may have any. `number` is then its bytes, read as big-endian.
  unsigned bytes = 0;
};

/// By parameter, which is by field in the order of the header. Each fits its field.
using OperationInputs = std::vector<OperationValue>;

/// Computes each node when it is first asked for.
class OperationInterpreter {
public:
  /// The first two must outlive this. Luck::values has one for each node that draws, in order.
  OperationInterpreter(const SizedOperation &operation, const OperationInputs &inputs,
                       Luck luck = {});

  /// Throws Violation if the node, or one that it reads, has no value. A coordinate of infinity is
  /// 0 here.
  const OperationValue &valueOf(ir::VariableId id);
  /// Gives a node this value in place of its own, before anything has asked for it.
  void assume(ir::VariableId id, OperationValue value) { values_[id] = std::move(value); }
  bool holds(ir::VariableId condition) { return valueOf(condition).number != 0; }

  const std::vector<std::optional<OperationValue>> &values() const { return values_; }
  /// As Luck::values, they give the same run again.
  const std::vector<mpz_class> &draws() const { return draws_; }

private:
  mpz_class scalar(ir::VariableId id);
  mpz_class residue(ir::VariableId id, const mpz_class &modulus);
  OperationValue point(ir::VariableId id);
  bool equal(ir::VariableId left, ir::VariableId right);
  const curves::Curve &curveOf(const OperationValue &value) const;
  const mpz_class &atLeast(int least, const ir::Expr &node, unsigned operand, const char *what);
  mpz_class &draw(ir::VariableId id, const mpz_class &bound);

  const SizedOperation &operation_;
  const ir::Schedule &schedule_;
  const OperationInputs &inputs_;
  Luck luck_;
  std::vector<std::optional<OperationValue>> values_;
  std::vector<ir::VariableId> drawing_;
  std::vector<mpz_class> draws_;
};

struct OperationRun {
  enum class End {
    /// `output` is set. A `bool` may be false.
    Result,
    /// A point is not on the curve, a `requires` is false, or the order is an even modulus.
    Refused,
    CheckFailed,
    /// A `fail if` fired.
    Failed,
    /// The code needs the coordinates of the point at infinity.
    Infinity,
    /// It does what `safe` forbids, as `what` says.
    Unsafe,
  };

  End end = End::Result;
  /// Of what ended it, unless that is a result.
  SourceRange where;
  std::string what;
  /// By field.
  std::vector<OperationValue> output;
  /// Whether every assumption has a value, and holds.
  bool meetsAssumptions = true;
  /// With a result: a postcondition that is false, or has no value.
  std::optional<SourceRange> falsePostcondition;
  /// By node, as far as the run needed them.
  std::vector<std::optional<OperationValue>> values;
  std::vector<mpz_class> draws;
};

/// Takes the tests in the order of the source, and stops at the first that fails.
OperationRun runOperation(const SizedOperation &operation, const OperationInputs &inputs,
                          const Luck &luck = {});

/// A number from 0 to `bound - 1`, all but uniform.
mpz_class numberBelow(const mpz_class &bound, RandomStream &stream);
/// The first point of the curve whose x is this one or follows it.
curves::Point pointFrom(const curves::Curve &curve, mpz_class x);

} // namespace atomc::eval
