#include "ir/integer_ops.h"

#include "support/number.h"

#include <algorithm>
#include <stdexcept>

namespace atomc::ir {

std::optional<IntegerFault> faultOf(Op op, const mpz_class &left, const mpz_class &right) {
  if ((op == Op::Divide || op == Op::Modulo) && right == 0)
    return IntegerFault::DivisionByZero;
  if ((op == Op::ShiftLeft || op == Op::ShiftRight) && right < 0)
    return IntegerFault::NegativeShift;
  if (op == Op::ShiftLeft && left != 0 && right + bitLength(left) > maxIntegerBits)
    return IntegerFault::TooLarge;
  if (op == Op::Multiply && bitLength(left) + bitLength(right) > maxIntegerBits)
    return IntegerFault::TooLarge;
  return std::nullopt;
}

bool mayFault(const Expr &expr) {
  const bool divides = expr.op == Op::Divide || expr.op == Op::Modulo;
  if (divides || expr.op == Op::ShiftLeft || expr.op == Op::ShiftRight)
    if (const Expr &right = expr.operands[1];
        right.op != Op::Constant || right.value < (divides ? 1 : 0))
      return true;
  return std::ranges::any_of(expr.operands, mayFault);
}

mpz_class applyUnary(Op op, const mpz_class &operand) {
  return op == Op::Negate ? mpz_class(-operand) : mpz_class(operand == 0);
}

mpz_class applyBinary(Op op, const mpz_class &left, const mpz_class &right) {
  mpz_class result;
  switch (op) {
  case Op::Add:
    return left + right;
  case Op::Subtract:
    return left - right;
  case Op::Multiply:
    return left * right;
  case Op::Divide:
    mpz_fdiv_q(result.get_mpz_t(), left.get_mpz_t(), right.get_mpz_t());
    return result;
  case Op::Modulo:
    mpz_fdiv_r(result.get_mpz_t(), left.get_mpz_t(), right.get_mpz_t());
    return result;
  case Op::ShiftLeft:
    return left == 0 ? left : mpz_class(left << right.get_ui());
  case Op::ShiftRight:
    return left >> (right > bitLength(left) ? bitLength(left) : right.get_ui());
  case Op::BitAnd:
    return left & right;
  case Op::BitOr:
    return left | right;
  case Op::BitXor:
    return left ^ right;
  case Op::Equal:
    return left == right;
  case Op::NotEqual:
    return left != right;
  case Op::Less:
    return left < right;
  case Op::LessEqual:
    return left <= right;
  case Op::Greater:
    return left > right;
  case Op::GreaterEqual:
    return left >= right;
  case Op::And:
    return left != 0 && right != 0;
  case Op::Or:
    return left != 0 || right != 0;
  default:
    throw std::logic_error("not a binary integer operator");
  }
}

} // namespace atomc::ir
