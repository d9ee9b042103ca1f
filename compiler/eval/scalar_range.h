#pragma once

#include "algebra/interval.h"
#include "ir/schedule.h"

namespace atomc::eval {

/// The values that a wrapper's scalar can have, at given lengths of its parameters.
using ScalarRange = algebra::Interval<mpz_class>;

/// For the operators of ir::isArithmetic. A divisor is taken to be positive.
ScalarRange applyToRanges(ir::Op op, const ScalarRange &left, const ScalarRange &right);

/// What a wrapper's public lengths decide.
struct WrapperSizes {
  /// By node: the range of a scalar, and the length k at which a call runs its callee.
  std::vector<ScalarRange> ranges;
  std::vector<unsigned> callLengths;
};

/// The values of the parameters that are built into the code, by index.
using BuiltInValues = std::map<unsigned, mpz_class>;

/// `lengths` has the bits of each scalar parameter. Throws Error if a scalar grows too large, or a
/// callee takes no exponent of about the length that it is given.
WrapperSizes sizeWrapper(const ir::Schedule &wrapper, const std::vector<unsigned> &lengths,
                         const BuiltInValues &builtIn = {});

/// The numbers that an operation is compiled for.
struct OperationConstants {
  /// What --bits gives.
  unsigned operandBytes = 0;
  /// Of the curve.
  mpz_class order;
  mpz_class cofactor;
  unsigned fieldBits = 0;
  mpz_class twistPoints;
};

/// The same for an operation. A condition has the range 0 to 1, or the one value that these numbers
/// leave it.
WrapperSizes sizeOperation(const ir::Schedule &operation, const OperationConstants &constants);

} // namespace atomc::eval
