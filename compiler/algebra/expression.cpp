#include "algebra/expression.h"

#include "support/deadline.h"

#include <algorithm>
#include <set>
#include <stdexcept>

namespace atomc::algebra {
namespace {

/// About 150 MB, and far more than Z3 could check.
constexpr std::size_t maxNodes = 1 << 20;
/// Z3 writes a power out as a product of that many factors.
constexpr unsigned maxPower = 1 << 13;

/// Every graph starts with these two, so that they are known by their indices.
constexpr unsigned zeroIndex = 0, oneIndex = 1;

} // namespace

Graph::Graph(unsigned variables) {
  integer(zeroIndex);
  integer(oneIndex);
  for (unsigned number = 0; number < variables; ++number)
    variable("v" + std::to_string(number));
}

Expression Graph::append(Node node) {
  if (nodes_.size() >= maxNodes)
    throw GaveUp("it has too many sums and products");
  nodes_.push_back(std::move(node));
  return {this, static_cast<unsigned>(nodes_.size() - 1)};
}

Expression Graph::variable(const std::string &name) {
  if (!variables_.contains(name)) {
    variables_[name] = append({Expression::Op::Leaf, {}, {}, Polynomial::variable(names_.size())});
    names_.push_back(name);
  }
  return variables_.at(name);
}

Expression Graph::integer(const mpz_class &value) {
  if (!integers_.contains(value))
    integers_[value] = append({Expression::Op::Leaf, {}, {}, Polynomial(value)});
  return integers_.at(value);
}

Expression Graph::leaf(Polynomial polynomial) {
  if (polynomial.variableCount() > names_.size())
    throw std::logic_error("a polynomial has a variable that its graph lacks");
  return polynomial.isConstant() ? integer(polynomial.content())
                                 : append({Expression::Op::Leaf, {}, {}, std::move(polynomial)});
}

Expression Graph::apply(Expression::Op op, Expression left, Expression right) {
  using enum Expression::Op;
  if (left.graph_ != right.graph_)
    throw std::logic_error("an operation on expressions of two graphs");
  const unsigned neutral = op == Multiply ? oneIndex : zeroIndex;
  if (right.index_ == neutral)
    return left;
  if (left.index_ == neutral && op != Subtract)
    return right;
  const auto [low, high] = std::minmax(left.index_, right.index_);
  if ((op == Multiply && low == zeroIndex) || (op == Subtract && left == right))
    return {this, zeroIndex};
  const auto key =
      op == Subtract ? std::tuple(op, left.index_, right.index_) : std::tuple(op, low, high);
  const auto known = operations_.find(key);
  return known != operations_.end() ? known->second : operations_[key] = append({op, left, right});
}

Expression Expression::integer(const mpz_class &value) const {
  return graph_->integer(value);
}

Expression Expression::operator+(Expression other) const {
  return graph_->apply(Op::Add, *this, other);
}

Expression Expression::operator-(Expression other) const {
  return graph_->apply(Op::Subtract, *this, other);
}

Expression Expression::operator*(Expression other) const {
  return graph_->apply(Op::Multiply, *this, other);
}

Expression Expression::power(unsigned exponent) const {
  if (exponent > maxPower && index_ > oneIndex)
    throw GaveUp("it involves too high a power");
  if (exponent == 0)
    return {graph_, oneIndex};
  const Expression root = power(exponent / 2);
  return exponent % 2 ? root * root * *this : root * root;
}

Expression::Op Expression::op() const {
  return graph_->nodes_[index_].op;
}

Expression Expression::left() const {
  return graph_->nodes_[index_].left;
}

Expression Expression::right() const {
  return graph_->nodes_[index_].right;
}

std::string Expression::name() const {
  const bool isVariable =
      op() == Op::Leaf && !expanded().isConstant() && graph_->numbered(number()) == *this;
  return isVariable ? graph_->names_[number()] : "";
}

/// A graph may be too deep for recursion.
const Polynomial &Expression::expanded() const {
  std::deque<Graph::Node> &nodes = graph_->nodes_;
  for (llvm::SmallVector<unsigned> waiting{index_}; !nodes[index_].expanded;) {
    Graph::Node &node = nodes[waiting.back()];
    const std::optional<Polynomial> &a = nodes[node.left.index_].expanded;
    const std::optional<Polynomial> &b = nodes[node.right.index_].expanded;
    if (!a || !b) {
      waiting.push_back(a ? node.right.index_ : node.left.index_);
      continue;
    }
    node.expanded = node.op == Op::Add ? *a + *b : node.op == Op::Subtract ? *a - *b : *a * *b;
    waiting.pop_back();
  }
  return *nodes[index_].expanded;
}

Cone::Cone(const std::vector<Expression> &roots) {
  std::set<Expression> needed;
  for (std::vector<Expression> waiting = roots; !waiting.empty();) {
    const Expression node = waiting.back();
    waiting.pop_back();
    if (needed.insert(node).second && node.op() != Expression::Op::Leaf)
      waiting.insert(waiting.end(), {node.left(), node.right()});
  }
  nodes_.assign(needed.begin(), needed.end());
  const auto position = [&](Expression node) {
    return std::ranges::lower_bound(nodes_, node) - nodes_.begin();
  };
  for (const Expression node : nodes_)
    steps_.emplace_back(node.op(), position(node.left()), position(node.right()));
  for (const Expression root : roots)
    roots_.push_back(position(root));
}

bool Cone::contains(Expression node) const {
  return std::ranges::binary_search(nodes_, node);
}

} // namespace atomc::algebra
