#pragma once

#include "algebra/polynomial.h"
#include "algebra/ring.h"

#include <deque>
#include <map>
#include <tuple>

namespace atomc::algebra {

class Graph;

/// A node of a Graph, which must outlive it: a polynomial as it was computed. Those that were
/// computed alike are equal, and each comes after its operands in the order.
///
/// A proof may rest on how an expression was computed, and never on its expansion. So the operators
/// are trusted, and they apply only laws of every commutative ring: a + 0 = a, a - a = 0,
/// a * 0 = 0, a * 1 = a, and that sums and products commute.
class Expression {
public:
  enum class Op { Leaf, Add, Subtract, Multiply };

  /// Belongs to no graph, and may only be assigned to.
  Expression() = default;

  Graph &graph() const { return *graph_; }
  /// A constant of the same graph.
  Expression integer(const mpz_class &value) const;
  Expression operator+(Expression other) const;
  Expression operator-(Expression other) const;
  Expression operator-() const { return integer(0) - *this; }
  Expression operator*(Expression other) const;
  /// Throws GaveUp if the power is too high for Z3 to write out.
  Expression power(unsigned exponent) const;

  Op op() const;
  /// Unless it is a leaf.
  Expression left() const;
  Expression right() const;
  /// Of a variable.
  unsigned number() const { return expanded().variableCount() - 1; }
  /// Empty unless it is a variable.
  std::string name() const;
  /// Worked out on first use, for the search for a proof. A leaf is its polynomial.
  const Polynomial &expanded() const;

  auto operator<=>(const Expression &) const = default;

private:
  friend Graph;
  Expression(Graph *graph, unsigned index) : graph_(graph), index_(index) {}

  Graph *graph_ = nullptr;
  unsigned index_ = 0;
};

/// Owns expressions of sums and products, each kept once. It throws GaveUp if there are too many.
class Graph {
public:
  /// Starts with that many variables, which are called v0, v1 and so on.
  explicit Graph(unsigned variables = 0);
  Graph(const Graph &) = delete;
  Graph &operator=(const Graph &) = delete;

  /// Variables are numbered in the order of their first use. The name is what Z3 is given.
  Expression variable(const std::string &name);
  Expression numbered(unsigned number) const { return variables_.at(names_.at(number)); }
  const std::vector<std::string> &names() const { return names_; }
  Expression integer(const mpz_class &value);
  /// A leaf, in the graph's variables.
  Expression leaf(Polynomial polynomial);

private:
  friend Expression;
  struct Node {
    Expression::Op op;
    Expression left;
    Expression right;
    std::optional<Polynomial> expanded;
  };

  Expression append(Node node);
  Expression apply(Expression::Op op, Expression left, Expression right);

  /// A deque, so that an expansion stays where it is while the graph grows.
  std::deque<Node> nodes_;
  std::vector<std::string> names_;
  std::map<std::string, Expression> variables_;
  std::map<mpz_class, Expression> integers_;
  std::map<std::tuple<Expression::Op, unsigned, unsigned>, Expression> operations_;
};

/// The ring of a graph's expressions, or of its fractions.
template <class Value> struct RingOf {
  Graph &graph;

  Value integer(const mpz_class &value) const { return graph.integer(value); }
  Value add(const Value &a, const Value &b) const { return a + b; }
  Value subtract(const Value &a, const Value &b) const { return a - b; }
  Value multiply(const Value &a, const Value &b) const { return a * b; }
};

/// All that some expressions are computed from, laid out to be evaluated any number of times.
class Cone {
public:
  explicit Cone(const std::vector<Expression> &roots);

  /// In order, so operands come first.
  const std::vector<Expression> &nodes() const { return nodes_; }
  bool contains(Expression node) const;

  /// The value of each root in a ring, where `valueOf` gives that of each leaf.
  template <class Ring, class ValueOf> auto evaluate(Ring &&ring, ValueOf &&valueOf) const {
    using enum Expression::Op;
    std::vector<decltype(ring.integer(0))> values, results;
    values.reserve(steps_.size());
    for (const auto &[op, left, right] : steps_)
      values.push_back(op == Leaf       ? valueOf(nodes_[values.size()])
                       : op == Add      ? ring.add(values[left], values[right])
                       : op == Subtract ? ring.subtract(values[left], values[right])
                                        : ring.multiply(values[left], values[right]));
    results.reserve(roots_.size());
    for (const std::size_t root : roots_)
      results.push_back(values[root]);
    return results;
  }

  /// The same, where `valueOf` gives the value of each variable.
  template <class Ring, class ValueOf> auto substitute(Ring &&ring, ValueOf &&valueOf) const {
    return evaluate(ring, [&](Expression leaf) {
      return leaf.expanded().evaluate(
          ring, [&](unsigned number) { return valueOf(leaf.graph().numbered(number)); });
    });
  }

private:
  std::vector<Expression> nodes_;
  /// Each node's operation and operands, and the roots, as positions in nodes_.
  std::vector<std::tuple<Expression::Op, std::size_t, std::size_t>> steps_;
  std::vector<std::size_t> roots_;
};

} // namespace atomc::algebra
