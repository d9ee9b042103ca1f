#pragma once

#include "lower/coded_bits.h"

namespace atomc::lower {

/// Reducing this many more bytes than the modulus has leaves a bias below 2^-64.
constexpr unsigned spareElementBytes = 8;

/// Draws from the caller's generator.
class Randomness {
public:
  /// `source` is absent for a schedule that draws nothing.
  Randomness(Integers &integers, Cells &cells, std::optional<ObjectId> source)
      : integers_(integers), builder_(integers.builder()), cells_(cells), source_(source) {}

  /// Draws into a buffer that all draws of this length share.
  ObjectId drawBytes(unsigned length);
  /// The value of `random(n)`. Throws Error if n can be too large.
  Integer drawInteger(const ir::Expr &draw, const Integer &bound);
  /// Makes `to` a random unit, and overwrites the element `scratch`.
  void drawElement(const Address &to, const Address &scratch, ObjectId context,
                   const Options &options);
  /// The condition that the generator has failed.
  Integer hasFailed();

  bool hasSource() const { return source_.has_value(); }

private:
  Word readByte(const Address &byte);

  Integers &integers_;
  Builder &builder_;
  Cells &cells_;
  std::optional<ObjectId> source_;
  std::map<unsigned, ObjectId> buffers_;
  std::optional<CodedBits> codedByte_;
};

} // namespace atomc::lower
