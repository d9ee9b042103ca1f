#pragma once

#include "ir/schedule.h"

#include <optional>

/// The meaning of the integer operators, which constant folding and every interpreter share.
namespace atomc::ir {

/// A product or a left shift of more bits than this is not computed.
constexpr unsigned maxIntegerBits = 1 << 17;

enum class IntegerFault { DivisionByZero, NegativeShift, TooLarge };

/// Why a binary operator cannot be applied to these operands, if it cannot.
std::optional<IntegerFault> faultOf(Op op, const mpz_class &left, const mpz_class &right);

/// Whether an expression may divide by zero, or shift by a negative count.
bool mayFault(const Expr &expr);

/// Negate or Not.
mpz_class applyUnary(Op op, const mpz_class &operand);

/// Any binary integer operator, on operands that have no fault.
mpz_class applyBinary(Op op, const mpz_class &left, const mpz_class &right);

} // namespace atomc::ir
