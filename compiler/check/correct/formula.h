#pragma once

#include <gmpxx.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

/// The terms of contracts. runtime/include/contracts.terms describes their language.
namespace atomc::audit::exact {

/// A number, a name, or a function with its operands.
struct Formula {
  /// Empty for a number.
  std::string head;
  std::vector<Formula> operands;
  mpz_class value;

  bool isNumber() const { return head.empty(); }
  bool isName() const { return !head.empty() && operands.empty(); }
  bool is(const char *function, std::size_t count) const {
    return operands.size() == count && head == function;
  }
  const Formula &operator[](std::size_t index) const { return operands[index]; }
  bool operator==(const Formula &) const = default;

  bool contains(const Formula &part) const;
  void collectNames(std::set<std::string> &names) const;
  /// What must all hold for it to hold.
  std::vector<Formula> conjuncts() const;
  std::string text() const;
};

/// Definitions by name. A later one replaces an earlier. Malformed text is an Error.
class Vocabulary {
public:
  void add(llvm::StringRef text);
  /// Takes over one definition.
  void adopt(const std::string &name, const Vocabulary &other) {
    if (const auto found = other.definitions_.find(name); found != other.definitions_.end())
      definitions_[name] = found->second;
  }
  /// With every definition expanded. An empty text is true.
  Formula read(llvm::StringRef text) const;
  /// The operands of a definition, unexpanded; none if there is no such definition.
  std::vector<Formula> listOf(const std::string &name) const;
  Formula expand(const Formula &formula) const;

private:
  struct Definition {
    std::vector<Formula> parameters;
    Formula body;
  };

  Formula expand(const Formula &formula, const std::map<std::string, Formula> &arguments,
                 unsigned depth, std::size_t &room) const;

  std::map<std::string, Definition> definitions_;
};

using Values = std::map<std::string, mpz_class>;

/// Puts in the values, and works out whatever they settle.
Formula fold(const Formula &formula, const Values &values);

/// Nothing unless the values settle it to an integer.
std::optional<mpz_class> evaluate(const Formula &formula, const Values &values);

/// A conjunct that determines or bounds a name: `relation` holds between `factor` times that name
/// and the other operands.
struct Subject {
  std::string name;
  mpz_class factor = 1;
};
std::optional<Subject> subjectOf(const Formula &conjunct);

/// Changes the values of those names, conjunct by conjunct, so that the formula is likely to hold.
void meet(const Formula &formula, Values &values, const std::set<std::string> &names);

} // namespace atomc::audit::exact
