#pragma once

#include "verify/operations/bounds.h"
#include "verify/operations/relations.h"

#include <map>
#include <optional>
#include <vector>

namespace atomc::verify::operations {

/// What is known of the nodes that have been defined, in every run that meets what was assumed.
///
/// The value of a scalar is a polynomial in integers. That of a residue is some integer that has
/// the residue. That of a point is a linear form in symbols that stand for points.
class Facts {
public:
  using VariableId = ir::VariableId;
  using Expression = algebra::Expression;

  /// `curve` is the only one that the operation is for, or null.
  Facts(const ir::Schedule &operation, const curves::Curve *curve, Ledger &ledger);

  const ir::Schedule &operation() const { return *operation_; }
  Ledger &ledger() const { return *ledger_; }
  Bounds &bounds() { return bounds_; }

  /// The node must be safe, and its operands defined.
  void define(VariableId id);
  bool isDefined(VariableId id) const { return values_[id].has_value(); }
  /// In the order of their definitions.
  const std::vector<VariableId> &nodes() const { return nodes_; }
  /// Those that were assumed to be prime.
  const std::vector<VariableId> &primes() const { return primes_; }
  /// Of a condition. Each side of an `or` that it leaves open joins `openConditions`.
  void assume(VariableId condition, bool truth);
  /// Two scalars or residues have one number. Later nodes read the earlier's value.
  void merge(VariableId later, VariableId earlier);

  Expression valueOf(VariableId id) const { return values_[id].value(); }
  /// A scalar, or the lift of a residue.
  Expression numberOf(VariableId id) const { return numbers_[id].value(); }
  std::optional<VariableId> modulusOf(VariableId id) const { return moduli_[id]; }
  bool isPoint(VariableId id) const { return operation_->valueOf(id).isElement() && !moduli_[id]; }
  /// The residue that a symbol stands for, if it is a power, a long product or an inverse.
  std::optional<VariableId> productAt(unsigned variable) const;
  /// Residues or scalars that were assumed to be equal.
  const std::vector<std::pair<VariableId, VariableId>> &equations() const { return equations_; }
  /// Conditions of which it would help to know whether they hold.
  const std::vector<VariableId> &openConditions() const { return open_; }

  /// Among the integers modulo this one, which may be 0.
  Relations &modulo(Expression modulus);
  Relations &integers() { return modulo(ledger_->integer(0)); }
  Relations &points() { return points_; }
  bool isPrime(VariableId id);

private:
  Expression scalarOf(VariableId id);
  Expression residueOf(VariableId id, Expression modulus);
  Expression pointOf(VariableId id);
  Expression quotientOf(Expression dividend, Expression divisor);
  Expression inverseOf(Expression unit, Expression modulus);
  Expression productSymbol(VariableId id);
  void assumeEqual(VariableId left, VariableId right);
  void addZero(Expression zero);

  const ir::Schedule *operation_;
  Ledger *ledger_;
  Bounds bounds_;
  std::vector<VariableId> nodes_;
  std::vector<std::optional<Expression>> values_;
  std::vector<std::optional<Expression>> numbers_;
  std::vector<std::optional<VariableId>> moduli_;
  std::map<VariableId, bool> truths_;
  std::vector<VariableId> open_;
  std::vector<VariableId> primes_;
  std::vector<std::pair<VariableId, VariableId>> equations_;

  Expression order_;
  Expression cofactor_;
  std::map<std::pair<Expression, Expression>, Expression> quotients_;
  /// By the Coprime that it inverts.
  std::map<VariableId, Expression> inverses_;
  /// The first node with an operator and the values of its operands, and of its modulus.
  std::map<std::pair<ir::Op, std::vector<Expression>>, VariableId> alike_;
  std::map<unsigned, VariableId> products_;

  std::vector<Expression> zeros_;
  std::map<Expression, Relations> rings_;
  Relations points_;
};

} // namespace atomc::verify::operations
