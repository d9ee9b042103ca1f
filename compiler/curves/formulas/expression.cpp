#include "curves/formulas/expression.h"

namespace atomc::formulas {

struct Expression::Node {
  Op op = Op::Polynomial;
  Polynomial expanded;
  std::vector<Expression> operands;
};

Expression::Expression(Polynomial polynomial)
    : node_(std::make_shared<Node>(Node{Op::Polynomial, std::move(polynomial)})) {}

Expression::Expression(Op op, const Expression &left, const Expression &right, Polynomial expanded)
    : node_(std::make_shared<Node>(Node{op, std::move(expanded), {left, right}})) {}

bool Expression::isLiteral(int value) const {
  return op() == Op::Polynomial && expanded() == Polynomial(value);
}

Expression Expression::operator+(const Expression &other) const {
  return {Op::Add, *this, other, expanded() + other.expanded()};
}

Expression Expression::operator-(const Expression &other) const {
  return {Op::Subtract, *this, other, expanded() - other.expanded()};
}

Expression Expression::operator*(const Expression &other) const {
  if (isLiteral(1) || other.isLiteral(1))
    return isLiteral(1) ? other : *this;
  return {Op::Multiply, *this, other, expanded() * other.expanded()};
}

Expression Expression::power(unsigned exponent) const {
  Expression product = constant(1);
  for (unsigned i = 0; i < exponent; ++i)
    product = product * *this;
  return product;
}

const Polynomial &Expression::expanded() const {
  return node_->expanded;
}

Expression::Op Expression::op() const {
  return node_->op;
}

const Expression &Expression::left() const {
  return node_->operands[0];
}

const Expression &Expression::right() const {
  return node_->operands[1];
}

} // namespace atomc::formulas
