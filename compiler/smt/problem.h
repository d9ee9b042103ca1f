#pragma once

#include "smt/script.h"
#include "support/deadline.h"

#include <map>
#include <optional>
#include <string>

namespace atomc::smt {

/// Constraints on integers or bit vectors, for which Z3 is to find values. No proof rests on one.
class Problem {
public:
  /// By unknown. One that is absent may be anything, and a bit vector is read as unsigned.
  using Model = std::map<Term, mpz_class>;

  Term unknown(const std::string &sort);
  /// A function of one argument.
  Term unknownFunction(const std::string &from, const std::string &to);
  void require(const Term &condition) { text_ += "(assert " + condition + ")\n"; }

  /// Nothing if there is no model. Throws GaveUp if Z3 cannot tell.
  std::optional<Model> solve(const Deadline &deadline) const;

private:
  std::string text_;
  unsigned unknowns_ = 0;
};

} // namespace atomc::smt
