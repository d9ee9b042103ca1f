#pragma once

#include "check/correct/algebra/linear.h"
#include "check/correct/algebra/rewriting.h"
#include "smt/solver.h"

#include <map>
#include <set>

namespace atomc::audit::exact {

/// Puts questions to Z3, each only once.
class Oracle {
public:
  explicit Oracle(const Deadline &deadline) : deadline(deadline) {}

  bool proves(const smt::Script &script);

  const Deadline deadline;
  /// What Z3 has proved.
  std::vector<smt::Script> proved;

private:
  smt::Solver solver_;
  std::map<std::string, bool> answers_;
};

/// Proves claims from the equations. False means only that it found no proof.
class Prover {
public:
  Prover(Equations &equations, Oracle &oracle, std::string title)
      : equations_(equations), oracle_(oracle), title_(std::move(title)) {}

  bool isAtLeastZero(const Polynomial &polynomial);
  bool isZero(const Polynomial &polynomial);
  bool isZeroOr(const Polynomial &polynomial, const mpz_class &other);
  bool isMultipleOfN(const Dyadic &polynomial);
  bool isMultipleOfTwoTo(const Polynomial &polynomial, unsigned bits);
  bool isMultipleOf(const Polynomial &polynomial, const mpz_class &modulus);
  /// By intervals alone. It does not look behind the atoms of `kept`.
  bool isWithin(const Polynomial &polynomial, const Interval &range,
                llvm::ArrayRef<Polynomial> kept);

  /// Polynomials that are not negative, and that the next claims may need.
  std::vector<Polynomial> hints;

private:
  std::optional<Polynomial> normalize(const Dyadic &polynomial, const Rewriting &rewriting,
                                      unsigned *shift = nullptr);
  void findZeros(const Polynomial &polynomial);
  Polynomial withEqualBitsJoined(const Polynomial &polynomial);
  bool followsFromFact(const Polynomial &polynomial);
  std::optional<unsigned> carryInto(unsigned source);
  std::vector<Polynomial> chainBelow(unsigned top);
  std::vector<Polynomial> factsAbout(unsigned atom);
  std::vector<Polynomial> rowsFor(const Polynomial &subject, bool closed);
  bool decide(const Polynomial &subject, const Claim &claim);

  Equations &equations_;
  Oracle &oracle_;
  std::string title_;
  std::set<unsigned> triedAsZero_;
  /// What failed searches for a bound have cost.
  std::size_t wastedSteps_ = 0;
  std::vector<std::pair<Polynomial, unsigned>> knownMultiples_;
  /// Facts, and what they were rewritten to.
  std::vector<std::pair<Polynomial, std::optional<Dyadic>>> rewrittenFacts_;
};

} // namespace atomc::audit::exact
