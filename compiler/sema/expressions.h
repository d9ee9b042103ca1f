#pragma once

#include "sema/scope.h"
#include "syntax/ast.h"

namespace atomc::sema {

/// Types expressions from the outside in: the place where one stands says whether it is an integer
/// or an element, and so what a literal in it means.
class ExpressionChecker {
public:
  ExpressionChecker(const ir::Schedule &schedule, const Scope &scope)
      : schedule_(schedule), scope_(scope) {}

  /// Folds what is constant, but leaves an operation that faults for the verifier to refute.
  ir::Expr integer(const syntax::Expr &expr);
  /// Folds nothing: every register operation that is written is performed.
  ir::Expr element(const syntax::Expr &expr);
  ir::Expr ofType(ir::Type type, const syntax::Expr &expr);

  /// An integer that must be known now. `role` says why, as in "the size of an array".
  mpz_class constant(const syntax::Expr &expr, const std::string &role);
  /// The left side of an assignment.
  ir::Expr place(const syntax::Expr &expr);

private:
  ir::Expr literal(ir::Type type, mpz_class value, SourceRange where);
  ir::Expr load(const syntax::Expr &expr, ir::VariableId variable);
  ir::Expr integerReference(const syntax::Expr &expr);
  ir::Expr fold(ir::Expr expr);
  ir::Expr elementLiteral(const mpz_class &value, SourceRange where);
  ir::Expr elementReference(const syntax::Expr &expr);
  ir::Expr elementOperation(const syntax::Expr &expr);
  ir::Expr call(const syntax::Expr &expr);
  ir::Expr halving(const syntax::Expr &expr);
  void requireRing(const syntax::Expr &operation) const;
  bool namesElement(const syntax::Expr &expr) const;
  [[noreturn]] void failNotConstant(const ir::Expr &expr, const std::string &role) const;

  const ir::Schedule &schedule_;
  const Scope &scope_;
  /// The size of all the constants so far: a short text can stand for a very large one.
  std::size_t constantBits_ = 0;
};

} // namespace atomc::sema
