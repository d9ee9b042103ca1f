#pragma once

#include "frontend/sema/values.h"
#include "ir/operation.h"

namespace atomc::sema {

/// The expressions of an operation: residues under several moduli, points, and conditions.
class OperationValues : public ValueChecker {
protected:
  /// What an expression may use depends on where it stands.
  enum class Place {
    Header,
    Body,
    /// A definition of the header, as the specification reads it.
    Restatement,
    Assumption,
    Postcondition
  };

  OperationValues(ExpressionChecker &expressions, BodyChecker &checker)
      : ValueChecker(expressions, checker), expressions_(expressions) {}

  /// Those that a `uses` clause cannot name.
  static llvm::ArrayRef<std::string_view> functionNames();

  VariableId scalar(const syntax::Expr &expr) override;
  VariableId element(const syntax::Expr &expr) override;
  const char *hintOn(bool elements) const override;
  /// A scalar that is 0 or 1.
  VariableId condition(const syntax::Expr &expr);
  /// The condition that a value equals that of an expression of its kind.
  VariableId equals(VariableId value, const syntax::Expr &other, SourceRange where);
  /// The outcome of a condition that only `const`s decide.
  std::optional<bool> constantCondition(const syntax::Expr &expr);

  VariableId curveNumber(ir::CurveNumber which, SourceRange where);
  /// The bytes that hold so many bits.
  VariableId bytesFor(VariableId bits, SourceRange where);
  void requireOrdinate(VariableId point, SourceRange where, const std::string &purpose) const;

  Place place_ = Place::Header;
  /// The inputs of any length.
  std::map<std::string_view, ir::ParameterId> digests_;

private:
  bool isElement(const syntax::Expr &expr) const;
  /// Whether it is this name, and nothing is declared so.
  bool isBuiltIn(const syntax::Expr &expr, std::string_view name) const;
  VariableId point(const syntax::Expr &expr);
  VariableId residue(const syntax::Expr &expr);
  /// An element under the modulus of another. A constant is converted.
  VariableId elementLike(VariableId other, const syntax::Expr &expr);
  void requireAlike(VariableId left, VariableId right, SourceRange where) const;
  void requireCode(const syntax::Expr &expr) const;
  std::pair<VariableId, VariableId> operandsOf(const syntax::Expr &expr);
  VariableId arithmetic(const syntax::Expr &expr);
  VariableId call(const syntax::Expr &expr, const ir::Callee &callee);
  VariableId powersOf(const syntax::Expr &call, const ir::Schedule &callee);
  void checkCalls(VariableId first) const;
  VariableId leftmost(const syntax::Expr &call);
  VariableId hedged(const syntax::Expr &call);
  VariableId chineseRemainder(const syntax::Expr &call);

  ExpressionChecker &expressions_;
};

} // namespace atomc::sema
