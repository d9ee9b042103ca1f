#pragma once

#include "support/deadline.h"

#include <memory>
#include <vector>

namespace atomc::smt {

/// A Boolean variable, or its negation if negative.
using Literal = int;
using Literals = std::vector<Literal>;

/// A propositional formula that Z3 searches for models, any number of times. Its effort is counted
/// in steps and not in seconds, so the same formula always gets the same answer.
class Formula {
public:
  static constexpr Literal yes = 1;
  static constexpr Literal no = -1;

  enum class Answer { Satisfiable, Unsatisfiable, TooHard };

  Formula();
  ~Formula();

  /// Forgets every variable and constraint. It costs much less than a new Formula.
  void clear();

  Literal fresh();
  /// One of them holds.
  void require(const Literals &clause);
  void requireAtMost(unsigned count, const Literals &literals, Literal condition = yes);
  /// A literal that holds just when all of them do.
  Literal allOf(const Literals &literals);
  Literal anyOf(Literals literals);
  /// New literals, of which exactly one holds.
  Literals oneOf(unsigned count);

  /// Throws GaveUp if the deadline passes.
  Answer solve(const Literals &assumptions, const Deadline &deadline);
  /// In the last model that was found.
  bool holds(Literal literal) const;

private:
  struct Session;
  std::unique_ptr<Session> session_;
};

} // namespace atomc::smt
