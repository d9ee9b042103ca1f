#pragma once

#include "ir/walk.h"

#include <optional>

/// How `random(n)` turns bytes into an integer, which the interpreter and the generated code share.
namespace atomc::ir {

/// Unless n is a constant power of two, the value is floor(n * x / 2^96) for a little-endian x of
/// this many bytes. With n at most `maxRandomBound`, it is within 2^-64 of uniform.
constexpr unsigned scaledDrawBytes = 12;
constexpr unsigned long maxRandomBound = 1UL << 32;

/// For a constant n = 2^b, b: the value is then the low b bits of as few bytes as hold them.
inline std::optional<unsigned> exactDrawBits(const Expr &draw) {
  const Expr &bound = draw.operands[0];
  if (bound.op != Op::Constant || bound.value <= 0 || mpz_popcount(bound.value.get_mpz_t()) != 1)
    return std::nullopt;
  return mpz_scan1(bound.value.get_mpz_t(), 0);
}

/// Whether an expression or a block draws a random value of any type.
template <class Tree> bool drawsRandom(const Tree &tree) {
  return uses(tree, Op::Random, Type::Integer) || uses(tree, Op::Random, Type::Element) ||
         uses(tree, Op::Random, Type::Scalar) || uses(tree, Op::Coprime, Type::Scalar) ||
         uses(tree, Op::Hedged, Type::Scalar) || uses(tree, Op::Randomize, Type::Element);
}

} // namespace atomc::ir
