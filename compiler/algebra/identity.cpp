#include "algebra/identity.h"

#include <stdexcept>

namespace atomc::algebra {
namespace {

using smt::Term;

/// The ring of a script's terms. Each result gets a name, so what is shared is written once.
struct TermRing {
  smt::Script &script;

  Term integer(const mpz_class &value) const { return script.number(value); }
  Term add(const Term &a, const Term &b) const { return apply("+", a, b); }
  Term subtract(const Term &a, const Term &b) const { return apply("-", a, b); }
  Term multiply(const Term &a, const Term &b) const { return apply("*", a, b); }
  Term apply(const char *function, const Term &a, const Term &b) const {
    return script.define(smt::apply(function, {a, b}));
  }

  /// One flat sum, since Z3 would take quadratic time over a chain.
  Term leaf(Expression leaf) const {
    std::vector<Term> summands;
    for (const auto &[monomial, coefficient] : leaf.expanded().terms()) {
      std::vector<Term> factors;
      if (coefficient != 1)
        factors.push_back(integer(coefficient));
      for (const Polynomial::Power power : monomial)
        factors.insert(factors.end(), std::size_t{power.exponent},
                       script.variable(leaf.graph().names()[power.variable]));
      summands.push_back(smt::fold("*", integer(1), factors));
    }
    return script.define(smt::fold("+", integer(0), summands));
  }
};

} // namespace

void claimIdentities(smt::Script &script, const std::vector<Expression> &zeros) {
  if (script.logic() != smt::Script::Logic::PolynomialIdentities)
    throw std::logic_error("an identity in a script that may have hypotheses");
  const TermRing ring{script};
  for (const Term &zero : Cone(zeros).evaluate(ring, [&](Expression at) { return ring.leaf(at); }))
    script.claim(smt::apply("=", {zero, ring.integer(0)}));
}

} // namespace atomc::algebra
