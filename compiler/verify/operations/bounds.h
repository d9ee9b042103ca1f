#pragma once

#include "curves/curve.h"
#include "ir/schedule.h"
#include "verify/prover.h"

#include <map>
#include <optional>
#include <set>
#include <vector>

namespace atomc::verify::operations {

/// What linear arithmetic knows of an operation's numbers. The number of a residue is its lift.
class Bounds {
public:
  /// `curve` is the only one that the operation is for, or null.
  Bounds(const ir::Schedule &operation, const curves::Curve *curve, Prover &prover);

  /// Adds what is true of a node that is safe, and whose operands have been described.
  void describe(ir::VariableId id);

  smt::Term term(ir::VariableId id);
  /// Of a node that has been described, if it has one value at every size.
  const std::optional<mpz_class> &constantOf(ir::VariableId id) const { return constants_[id]; }

  void assume(const smt::Term &fact) { facts_.assume(fact); }
  bool proves(const smt::Term &goal);
  bool provesAtLeast(ir::VariableId id, int least);
  /// Whether a scalar is a natural number of so many bytes.
  bool provesFits(ir::VariableId id, ir::VariableId bytes);

private:
  /// A value below 2^bits, or else one that equals 2^bits.
  struct Magnitude {
    smt::Term value;
    smt::Term bits;
    bool isConstant = false;
  };

  std::optional<mpz_class> fold(const ir::Expr &node) const;
  void describeScalar(ir::VariableId id);
  void describeCurveNumber(ir::VariableId id);
  void describeCondition(ir::VariableId id);
  void describeResidue(ir::VariableId id, ir::VariableId modulus);
  void describeDivision(const ir::Expr &node, const smt::Term &quotient, const smt::Term &rest);
  void describeProduct(ir::VariableId id);
  void describeLength(ir::VariableId id);
  void addBounded(const Magnitude &bounded);
  void addPowerOfTwo(const Magnitude &power);
  void assumeIf(const std::vector<smt::Term> &conditions, const smt::Term &fact);
  void assumeBelow(ir::VariableId id, ir::VariableId bound);

  const ir::Schedule *operation_;
  const curves::Curve *curve_;
  Prover *prover_;
  smt::Script facts_{smt::Script::Logic::LinearIntegers, "bounds on the numbers of an operation"};
  std::set<smt::Term> proved_;
  std::vector<std::optional<mpz_class>> constants_;
  /// By node: a number of bits that holds its absolute value.
  std::map<ir::VariableId, smt::Term> lengths_;
  std::vector<Magnitude> bounded_;
  std::vector<Magnitude> powers_;
  std::vector<ir::VariableId> products_;
};

} // namespace atomc::verify::operations
