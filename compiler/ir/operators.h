#pragma once

#include "ir/schedule.h"

#include <string_view>

/// How the binary operators are written.
namespace atomc::ir {

/// Loosest first.
enum class Precedence {
  Select,
  Or,
  And,
  Comparison,
  BitOr,
  BitXor,
  BitAnd,
  Shift,
  Sum,
  Product,
  Unary,
};

struct BinaryOperator {
  Op op;
  std::string_view spelling;
  Precedence precedence;
};

inline constexpr BinaryOperator binaryOperators[] = {
    {Op::Or, "or", Precedence::Or},
    {Op::And, "and", Precedence::And},
    {Op::Equal, "==", Precedence::Comparison},
    {Op::NotEqual, "!=", Precedence::Comparison},
    {Op::Less, "<", Precedence::Comparison},
    {Op::LessEqual, "<=", Precedence::Comparison},
    {Op::Greater, ">", Precedence::Comparison},
    {Op::GreaterEqual, ">=", Precedence::Comparison},
    {Op::BitOr, "|", Precedence::BitOr},
    {Op::BitXor, "^", Precedence::BitXor},
    {Op::BitAnd, "&", Precedence::BitAnd},
    {Op::ShiftLeft, "<<", Precedence::Shift},
    {Op::ShiftRight, ">>", Precedence::Shift},
    {Op::Add, "+", Precedence::Sum},
    {Op::Subtract, "-", Precedence::Sum},
    {Op::Multiply, "*", Precedence::Product},
    {Op::Divide, "/", Precedence::Product},
    {Op::Modulo, "%", Precedence::Product},
};

/// Null if the operator is not binary.
constexpr const BinaryOperator *findBinaryOperator(Op op) {
  for (const BinaryOperator &entry : binaryOperators)
    if (entry.op == op)
      return &entry;
  return nullptr;
}

/// Null if no binary operator is spelled so.
constexpr const BinaryOperator *findBinaryOperator(std::string_view spelling) {
  for (const BinaryOperator &entry : binaryOperators)
    if (entry.spelling == spelling)
      return &entry;
  return nullptr;
}

/// The binary operators that scalars have.
constexpr bool isArithmetic(Op op) {
  const BinaryOperator *entry = findBinaryOperator(op);
  return entry && entry->precedence >= Precedence::Sum;
}

constexpr bool isComparison(Op op) {
  const BinaryOperator *entry = findBinaryOperator(op);
  return entry && entry->precedence == Precedence::Comparison;
}

} // namespace atomc::ir
