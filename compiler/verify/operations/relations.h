#pragma once

#include "algebra/expression.h"
#include "verify/operations/ideal.h"
#include "verify/prover.h"

#include <set>
#include <vector>

namespace atomc::verify::operations {

/// The expressions of one proof, and the identities that it rests on.
class Ledger {
public:
  explicit Ledger(Prover &prover) : prover_(prover) {}

  Prover &prover() const { return prover_; }
  algebra::Graph &graph() { return graph_; }
  algebra::Expression integer(const mpz_class &value) { return graph_.integer(value); }
  /// A new one. An identity holds for every value of it, so to know nothing of one is sound.
  algebra::Expression symbol(const char *prefix);

  void record(algebra::Expression zero) { identities_.push_back(zero); }
  /// Nothing is proved before this returns. Throws GaveUp unless Z3 agrees with each identity.
  void confirm();

private:
  Prover &prover_;
  algebra::Graph graph_;
  std::vector<algebra::Expression> identities_;
};

/// Expressions that are known to be zero in some ring, and what follows from that.
class Relations {
public:
  explicit Relations(Ledger &ledger) : ledger_(&ledger) {}

  void add(algebra::Expression zero) { zeros_.push_back(zero); }
  /// Whether the goal is a sum of multiples of them.
  bool vanishes(algebra::Expression goal);
  /// Whether 1 is a sum of multiples of them and of the value.
  bool isUnit(algebra::Expression value);
  /// A guess at the simplest polynomial that equals the value.
  algebra::Polynomial simplified(algebra::Expression value);

private:
  Ideal &ideal();

  Ledger *ledger_;
  std::vector<algebra::Expression> zeros_;
  std::set<algebra::Expression> vanishing_;
  Ideal ideal_;
};

} // namespace atomc::verify::operations
