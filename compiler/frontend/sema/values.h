#pragma once

#include "frontend/sema/wrapper.h"

#include <llvm/ADT/ArrayRef.h>

namespace atomc::sema {

/// What wrappers and operations have in common: names for single values, the scalars, and callees.
class ValueChecker {
public:
  ValueChecker(const ValueChecker &) = delete;
  ValueChecker &operator=(const ValueChecker &) = delete;
  virtual ~ValueChecker() = default;

protected:
  using VariableId = ir::VariableId;
  using Op = ir::Op;
  using Kind = syntax::Expr::Kind;
  using StmtKind = syntax::Stmt::Kind;

  ValueChecker(ExpressionChecker &expressions, BodyChecker &checker)
      : schedule_(expressions.schedule()), scope_(expressions.scope()), checker_(checker),
        builder_(schedule_) {}

  virtual VariableId scalar(const syntax::Expr &expr);
  virtual VariableId element(const syntax::Expr &expr) = 0;
  /// What can be written where a scalar or an element is expected.
  virtual const char *hintOn(bool elements) const = 0;

  /// The scope refuses a name that is taken, and suggests one that is close.
  void declare(SourceRange name, VariableId value);
  /// False if it is no `const`, and no `let` or `reg` of one value.
  bool declaration(const syntax::Stmt &stmt);
  /// Whether it has a name that is no `const` of known value.
  bool readsScalar(const syntax::Expr &expr) const;
  VariableId reference(const syntax::Expr &expr, bool wantsElement);
  /// No constant is negative, so that sums and products of them are not.
  VariableId literal(const mpz_class &value, SourceRange where);
  VariableId choice(const syntax::Expr &expr, bool ofElements);
  void requireSize(VariableId scalar, SourceRange where, const std::string &what) const;
  [[noreturn]] void failType(const syntax::Expr &expr, bool wantsElement) const;

  void readCallees(const std::vector<syntax::Use> &uses, const ReadCallee &read,
                   llvm::ArrayRef<std::string_view> furtherFunctions = {});
  /// Null if it calls no schedule.
  const ir::Callee *findCallee(const syntax::Expr &expr) const;
  /// The bases and the exponents of a call, which may have so many further arguments.
  std::vector<VariableId> pairsOf(const syntax::Expr &call, const ir::Schedule &callee,
                                  unsigned further);

  ir::Schedule &schedule_;
  Scope &scope_;
  BodyChecker &checker_;
  WrapperBuilder builder_;
  std::map<ir::VariableId, VariableId> named_;
  std::map<std::string_view, ir::Callee> callees_;

private:
  /// A `const` that lengths decide.
  void declareSize(const syntax::Stmt &stmt);
  VariableId powerOfTwo(VariableId count, SourceRange where);
  /// 0 or 1: a Less, or 1 minus one.
  VariableId comparison(const syntax::Expr &expr);
  VariableId randomUnit(const syntax::Expr &call);
};

} // namespace atomc::sema
