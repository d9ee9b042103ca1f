#pragma once

#include "verify/operations/facts.h"

#include <map>
#include <optional>
#include <vector>

namespace atomc::verify::operations {

/// Reasons modulo one scalar about powers whose exponents are symbols.
class Powers {
public:
  Powers(Facts &facts, ir::VariableId modulus);

  bool vanishes(algebra::Expression goal);
  bool isUnit(ir::VariableId id);

private:
  using VariableId = ir::VariableId;
  using Expression = algebra::Expression;

  /// An integer that is taken as a whole.
  struct Atom {
    Expression value;
    Expression logarithm;
    std::optional<bool> isUnit;
  };
  /// Only that of a unit is ever negative.
  struct Exponent {
    Expression value;
    /// It is at least 1 if, for one of these lists, each scalar in the list is.
    std::vector<std::vector<VariableId>> positiveIf;
  };
  /// Powers of atoms, by their index.
  using Product = std::map<unsigned, Exponent>;

  Relations &ring() { return facts_.modulo(modulus_); }
  bool dividesModulusOf(VariableId residue);

  static void multiply(Product &product, const Product &factor);
  Product productOf(VariableId id);
  Product findProduct(VariableId id);
  Product productOf(const algebra::Polynomial::Monomial &symbols);
  Product factorize(Expression value);
  std::vector<algebra::Polynomial> guessFactors(algebra::Polynomial rest);
  Product atom(const algebra::Polynomial &value);

  bool isPositive(const Exponent &exponent);
  bool isUnitAtom(unsigned index);
  bool dividesKnownUnit(Expression value);
  bool areUnits(const Product &product);
  void noteUnit(const Product &product);
  void learn();

  std::optional<Expression> relate(const algebra::Polynomial::Monomial &left,
                                   const algebra::Polynomial::Monomial &right);
  bool reduceLogarithm(Expression logarithm, std::map<unsigned, int> &excess);

  Facts &facts_;
  Ledger &ledger_;
  VariableId modulusNode_;
  Expression modulus_;
  bool isPrime_;
  std::vector<Atom> atoms_;
  std::map<VariableId, Product> products_;
  std::map<VariableId, bool> positive_;
  std::optional<std::vector<algebra::Polynomial>> trialDivisors_;
  /// Sums of the logarithms of units that are zero. Nothing until they have been sought.
  std::optional<std::vector<Expression>> logarithms_;
};

} // namespace atomc::verify::operations
