#pragma once

#include <gmpxx.h>

#include <set>
#include <string>
#include <vector>

namespace atomc::smt {

/// An SMT-LIB term.
using Term = std::string;

Term integer(const mpz_class &value);
Term apply(const std::string &function, const std::vector<Term> &arguments);
/// For an associative function, which SMT-LIB wants at least two arguments for.
Term fold(const std::string &function, const Term &identity, const std::vector<Term> &arguments);
inline Term allOf(const std::vector<Term> &terms) {
  return fold("and", "true", terms);
}
inline Term anyOf(const std::vector<Term> &terms) {
  return fold("or", "false", terms);
}

/// A claim, as an SMT-LIB script that is unsatisfiable if the claim is true. The solver is given
/// the very text that `--proof` writes.
class Script {
public:
  enum class Logic {
    LinearIntegers,
    LinearReals,
    /// Over the reals, and with no hypotheses: only an identity carries over to residues.
    PolynomialIdentities,
  };

  /// How the text of every script begins.
  static constexpr const char *signature = "; atomc proof obligation";

  Script(Logic logic, std::string title) : logic_(logic), title_(std::move(title)) {}

  /// Declares the variable on its first use.
  Term variable(const std::string &name);
  /// A name for a term that claims use more than once. Hypotheses cannot use it.
  Term define(const Term &value);
  Term number(const mpq_class &value) const;

  void assume(const Term &hypothesis);
  /// The script claims all of these.
  void claim(const Term &conclusion) { conclusions_.push_back(conclusion); }

  Logic logic() const { return logic_; }
  const std::string &title() const { return title_; }
  bool claimsNothing() const { return conclusions_.empty(); }
  /// The declarations and assertions.
  std::string body() const;
  /// A whole file.
  std::string text() const;

private:
  const char *sort() const { return logic_ == Logic::LinearIntegers ? "Int" : "Real"; }

  Logic logic_;
  std::string title_;
  std::set<std::string> declared_;
  unsigned definitions_ = 0;
  std::string preamble_;
  /// A `let` for each definition, left open. Z3 reads a chain of `define-fun` in quadratic time or
  /// worse, and heeds no timeout meanwhile.
  std::string bindings_;
  std::vector<Term> conclusions_;
};

} // namespace atomc::smt
