#pragma once

#include "frontend/sema/body.h"
#include "ir/schedule.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <functional>
#include <tuple>

namespace atomc::sema {

/// Gives the schedule that a `uses` clause stands for.
using ReadCallee = std::function<ir::Callee(const syntax::Use &)>;

struct CalleeReader {
  ReadCallee used;
  /// A schedule of this tree, among the procedures and constants of the wrapper's file.
  std::function<ir::Schedule(const syntax::Schedule &)> made;
};

/// Whether a schedule has a `uses` clause, or assumes what a call computes.
bool isWrapper(const syntax::Schedule &ast);

/// Checks a wrapper, into `expressions.schedule()`.
void checkWrapper(const syntax::Schedule &ast, ExpressionChecker &expressions, BodyChecker &checker,
                  const CalleeReader &readCallee);

/// Appends variables to the body of a wrapper, and shares those that are pure and alike.
class WrapperBuilder {
public:
  using VariableId = ir::VariableId;
  using Op = ir::Op;

  explicit WrapperBuilder(ir::Schedule &wrapper) : wrapper_(wrapper) {}

  VariableId add(ir::Expr value);
  VariableId scalar(Op op, const std::vector<VariableId> &operands, SourceRange where) {
    return add(apply(op, ir::Type::Scalar, operands, where));
  }
  VariableId element(Op op, const std::vector<VariableId> &operands, SourceRange where) {
    return add(apply(op, ir::Type::Element, operands, where));
  }
  VariableId constant(const mpz_class &value, SourceRange where, ir::Type type = ir::Type::Scalar) {
    return add({.type = type, .value = value, .where = where});
  }
  /// The variable of the parameter of that name, which is added if it is new.
  VariableId parameter(const ir::Parameter &parameter);
  /// False, and nothing is added, if a random value decides a side.
  bool require(Op comparison, VariableId left, VariableId right, SourceRange where);
  void assume(const ir::Assumption &assumption);
  void check(VariableId left, VariableId right, SourceRange where);
  /// Ends the body.
  void finish(VariableId result);

  /// A call of a schedule. A wrapper is inlined: it shares the further parameters of the same
  /// names, and adds its others, its requirements, its assumptions and its checks.
  /// The arguments are the base and the exponent of each of its powers. An operation passes the
  /// further parameters too, and must prove what the wrapper assumes.
  VariableId call(const ir::Callee &callee, const std::vector<VariableId> &arguments,
                  SourceRange where);

  /// Whether a scalar is made of no other operators than these. What is under a Length or a
  /// BlindingBits does not count.
  bool consistsOf(VariableId scalar, llvm::function_ref<bool(Op)> isAllowed) const;
  /// Whether only constants and lengths decide it.
  bool isSize(VariableId scalar) const;

  /// Whether it has only sums and products of constants and parameters.
  bool isPlainlyNatural(VariableId scalar) const;

private:
  ir::Expr apply(Op op, ir::Type type, const std::vector<VariableId> &operands,
                 SourceRange where) const;
  unsigned calleeIndex(ir::Callee callee);
  /// A wrapper's node as it stands in an operation, among elements like this one.
  VariableId addLike(VariableId element, ir::Expr node);
  void inheritAssumption(ir::Assumption assumption, const std::vector<VariableId> &parameters,
                         const std::vector<VariableId> &copies);

  ir::Schedule &wrapper_;
  std::map<std::tuple<Op, ir::Type, std::vector<VariableId>, mpz_class, unsigned>, VariableId>
      shared_;
};

/// For the outermost wrapper, or an operation: meets what each callee requires of its exponent, or
/// throws Error, and takes on the callees' leaks.
void settleCalls(ir::Schedule &schedule);

} // namespace atomc::sema
