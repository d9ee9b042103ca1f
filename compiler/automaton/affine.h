#pragma once

#include "eval/linear.h"

#include <llvm/ADT/DynamicAPInt.h>

#include <optional>

namespace atomc::automaton {

/// An unbounded integer that is quick while it is small.
using Whole = llvm::DynamicAPInt;

/// An integer that depends on integer symbols.
using Affine = eval::Linear<Whole>;

Whole toWhole(const mpz_class &number);
mpz_class toMpz(const Whole &number);

eval::Logarithm overRationals(const Affine &form);

/// The greatest common divisor of the coefficients; 0 for a constant.
Whole content(const Affine &form);

/// Divides the coefficients, all multiples of the positive divisor, and rounds the constant down.
Affine divideDown(Affine form, const Whole &divisor);

/// The form without its constant, in lowest terms, with a positive first coefficient.
Affine directionOf(const Affine &form);

/// An interval, open-ended where a bound is absent.
struct Interval {
  std::optional<Whole> low;
  std::optional<Whole> high;

  bool holdsAtMost(unsigned count) const { return low && high && *high - *low < count; }
};

} // namespace atomc::automaton
