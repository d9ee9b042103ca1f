#pragma once

#include "arithmetic/arithmetic.h"

/// Where an arithmetic with headroom may leave a sum unreduced. The magnitude of an element is the
/// bound on its coefficients, as a multiple of that of a reduced one.
namespace atomc::arithmetic {

/// One step of a program over numbered cells, which start with magnitude 1.
struct GrowthStep {
  enum class Kind {
    /// Adds or subtracts two operands.
    Sum,
    /// These multiply two operands, and give magnitude 1.
    Product,
    MaskedProduct,
    /// Gives one of its operands, or its negative.
    Move,
    /// Takes operands of at most `limit`, and gives `limit`.
    Other,
    /// Goes on at the step `jump`, if `certain`, and else there or at the next.
    Jump,
  };
  /// Any one of these.
  using Cells = std::vector<unsigned>;

  Kind kind = Kind::Other;
  std::vector<Cells> operands;
  Cells results;
  /// Whether the result replaces what each of its cells held.
  bool certain = true;
  unsigned limit = 1;
  std::size_t jump = 0;
};

/// For each step, whether it is a sum that need not be reduced. Every `limit` is at most
/// `storedMagnitude`.
std::vector<bool> findLazySums(const std::vector<GrowthStep> &steps, unsigned cells,
                               const Headroom &headroom);

/// A magnitude that separate programs can agree on for what they hand each other: two sums of two
/// such elements can be multiplied.
unsigned storedMagnitude(const Headroom &headroom);

} // namespace atomc::arithmetic
