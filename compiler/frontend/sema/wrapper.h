#pragma once

#include "frontend/sema/body.h"
#include "ir/wrapper.h"

namespace atomc::sema {

struct CalleeReader {
  /// The schedule that a `uses` clause stands for.
  std::function<ir::Wrapper::Callee(const syntax::Use &)> used;
  /// A schedule of this tree, among the procedures and constants of the wrapper's file.
  std::function<ir::Schedule(const syntax::Schedule &)> made;
};

/// Whether a schedule has a `uses` clause, or assumes what a call computes.
bool isWrapper(const syntax::Schedule &ast);

/// Checks a wrapper, into `expressions.schedule()`.
void checkWrapper(const syntax::Schedule &ast, ExpressionChecker &expressions, BodyChecker &checker,
                  const CalleeReader &readCallee);

/// Appends nodes, and shares those that are pure and alike.
class WrapperBuilder {
public:
  using NodeId = ir::Wrapper::NodeId;
  using Op = ir::Wrapper::Op;

  ir::Wrapper wrapper;

  NodeId add(ir::Wrapper::Node node);
  NodeId add(Op op, std::vector<NodeId> operands, SourceRange where);
  NodeId constant(const mpz_class &value, SourceRange where);
  /// The node of the parameter of that name, which is added if it is new.
  NodeId parameter(const ir::Wrapper::Parameter &parameter);
  void require(ir::Wrapper::Requirement requirement);
  void assume(const ir::Wrapper::Assumption &assumption);

  /// A call of a schedule. A wrapper is inlined: it shares the further parameters of the same
  /// names, and adds its others, its requirements and its assumptions.
  NodeId call(const ir::Wrapper::Callee &callee, NodeId base, NodeId exponent, SourceRange where);

  /// Whether a scalar is made of no other operators than these. What is under a Length or a
  /// BlindingBits does not count.
  bool consistsOf(NodeId scalar, std::initializer_list<Op> operators) const;
  bool isFixedByParameters(NodeId scalar) const;
  /// Whether it has only sums and products of constants and parameters.
  bool isPlainlyNatural(NodeId scalar) const;

private:
  unsigned calleeIndex(ir::Wrapper::Callee callee);
  void inheritAssumption(ir::Wrapper::Assumption assumption, const std::vector<NodeId> &parameters,
                         const std::vector<NodeId> &copies);

  std::map<std::tuple<Op, std::vector<NodeId>, mpz_class, unsigned>, NodeId> shared_;
};

/// For the outermost wrapper: meets what each callee requires of its exponent, or throws Error, and
/// takes on the callees' leaks.
void settleCalls(ir::Schedule &schedule);

} // namespace atomc::sema
