#pragma once

#include "targets/isa/avr/kernels/combine.h"

#include <map>

namespace atomc::target::avr {

/// Writes the routines for products of integers, each once and when first asked for. Sizes are the
/// leaf size times a power of two, and each routine builds on those of half its size. A result may
/// not overlap an operand.
class Products {
public:
  Products(Assembly &out, int leafBytes) : out_(out), leaf_(leafBytes) {}

  /// a * b and a * a, by the subtractive form of Karatsuba's method.
  const Routine &multiply(int bytes);
  const Routine &square(int bytes);
  /// The low half of a * b, for at least two leaves.
  const Routine &low(int bytes);
  /// An estimate of the high half of a * b and of one byte below it: as writeHighLeaf describes,
  /// but each leaf on the diagonal drops its own lowest byte.
  const Routine &high(int bytes);
  /// |a0 - a1| and its `sign`, for the halves of a, each of `bytes`.
  const Routine &difference(int bytes);

  /// How much of a number of this size a pass takes at a time.
  int chunk(int bytes) const;

private:
  using Body = std::function<Pointers()>;

  /// With no contract, it is proved as part of each routine that calls it.
  const Routine &define(const std::string &name, int bytes, std::string_view purpose,
                        const std::optional<InnerRoutine> &contract, const Body &body);
  /// For passes that run seldom, whose code may be shorter and a little slower.
  int shortChunk() const;
  const Routine &middle(int half);
  const Routine &squareLeaf();
  const Routine &heldSquare();
  const Routine &lowOfTwoLeaves();
  Pointers writeMultiply(int half);
  Pointers writeSquare(int half);
  void finishKaratsuba(Procedure &procedure, int half, bool squaring);

  Assembly &out_;
  int leaf_;
  std::map<std::pair<std::string, int>, Routine> routines_;
};

} // namespace atomc::target::avr
