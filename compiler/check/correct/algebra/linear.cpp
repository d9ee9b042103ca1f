#include "check/correct/algebra/linear.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <set>

namespace atomc::audit::exact {
namespace {

constexpr std::size_t mostVariables = 400;
/// A factor with no more values than this is taken case by case.
constexpr unsigned mostValues = 4;
/// Z3 is told of the values up to this far from zero, for a variable of fewer bits than the second.
constexpr int listedValues = 3;
constexpr unsigned widestCarry = 31;

/// Where a monomial stands: in a row, times a product of atoms that are taken case by case.
using Position = std::pair<unsigned, Monomial>;
using Column = std::map<Position, mpz_class>;

struct Group {
  Column column;
  Polynomial sum;
};

std::set<unsigned> caseAtoms(const Equations &equations, llvm::ArrayRef<Polynomial> rows) {
  std::set<unsigned> atoms;
  for (const Polynomial &row : rows)
    for (const Polynomial::Term &term : row.terms())
      for (const Polynomial::Power power : term.monomial)
        if (const Interval &range = equations.atoms[power.variable].range;
            (term.monomial.size() > 1 || power.exponent > 1) && range.high - range.low < mostValues)
          atoms.insert(power.variable);
  return atoms;
}

/// Each row is the sum, over the groups, of the group's sum times its entries in that row.
std::vector<Group> groupsOf(const Equations &equations, llvm::ArrayRef<Polynomial> rows,
                            const std::set<unsigned> &cases) {
  std::map<Monomial, Column> columns;
  for (const auto &[index, row] : llvm::enumerate(rows))
    for (const auto &[monomial, coefficient] : row.terms()) {
      Monomial byCases, rest;
      for (const Polynomial::Power power : monomial)
        (cases.contains(power.variable) ? byCases : rest).push_back(power);
      columns[rest][{index, byCases}] = coefficient;
    }
  std::map<std::pair<bool, Column>, std::vector<Polynomial::Term>> merged;
  for (auto &[monomial, column] : columns) {
    mpz_class common;
    for (const mpz_class &coefficient : llvm::make_second_range(column))
      common = gcd(common, coefficient);
    common *= sgn(column.begin()->second);
    for (mpz_class &coefficient : llvm::make_second_range(column))
      coefficient /= common;
    merged[{monomial.empty(), column}].push_back({monomial, common});
  }
  std::vector<Group> groups;
  const auto addGroup = [&](const Column &column, const Polynomial &sum) {
    // Without its content the variable would lose what it says of divisibility.
    const mpz_class content = sum.content();
    Group &group = groups.emplace_back(Group{column, *sum.dividedBy(Polynomial(content), false)});
    for (mpz_class &coefficient : llvm::make_second_range(group.column))
      coefficient *= content;
  };
  const auto isCarry = [&](const Polynomial::Term &term) {
    return term.monomial.size() == 1 && equations.isBit(term.monomial[0].variable);
  };
  for (const auto &[key, terms] : merged) {
    Polynomial sum(terms);
    // Merged with a number, a carry would no longer be told its two values.
    if (terms.size() == 2 && llvm::count_if(terms, isCarry) == 1) {
      const Polynomial carry(*llvm::find_if(terms, isCarry));
      addGroup(key.second, carry);
      sum = sum - carry;
    }
    addGroup(key.second, sum);
  }
  return groups;
}

/// For the terms of a group that are x times something between l and h, with x natural:
/// l x <= their sum <= h x. That says more than intervals do only if x is tied to other numbers.
void addProductBounds(const Equations &equations, const Group &group,
                      std::vector<Polynomial> &rows) {
  std::map<unsigned, std::vector<Polynomial::Term>> multiples;
  for (const Polynomial::Term &term : group.sum.terms())
    for (const Polynomial::Power power : term.monomial)
      if (const Atom &atom = equations.atoms[power.variable];
          (term.monomial.size() > 1 || power.exponent > 1) && !atom.range.isSigned() &&
          equations.isWhole(power.variable) &&
          (!equations.sources[atom.source].facts.empty() ||
           equations.modulus == Polynomial::variable(power.variable)))
        multiples[power.variable].push_back(term);
  for (const auto &[atom, terms] : multiples) {
    const Polynomial factor = Polynomial::variable(atom);
    const Polynomial sum(terms);
    const Interval range = equations.rangeOf(*sum.dividedBy(factor, false));
    rows.insert(rows.end(), {sum - factor * range.low, factor * range.high - sum});
  }
}

class Linearizer {
public:
  Linearizer(const Equations &equations, const std::string &title)
      : equations_(equations), script_(smt::Script::Logic::LinearReals, title) {}

  smt::Script run(const std::vector<Group> &groups, std::size_t rowCount, const Claim &claim) {
    std::vector<std::vector<smt::Term>> rows(rowCount);
    for (const Group &group : groups) {
      const smt::Term variable = group.sum.isConstant() ? number(1) : declare(group.sum);
      for (const auto &[position, coefficient] : group.column)
        rows[position.first].push_back(times(position.second, coefficient, variable));
    }
    for (const std::vector<smt::Term> &fact : llvm::drop_begin(rows))
      script_.assume(smt::apply(">=", {smt::fold("+", number(0), fact), number(0)}));
    // The subject is a multiple of the unit, so it is enough to come closer than that.
    const smt::Term subject = script_.define(smt::fold("+", number(0), rows[0]));
    std::vector<smt::Term> choices;
    choices.reserve(claim.values.size());
    for (const mpz_class &value : claim.values)
      choices.push_back(smt::apply(
          "<", {number((value - 1) * claim.unit), subject, number((value + 1) * claim.unit)}));
    script_.claim(choices.empty() ? smt::apply("<", {number(-claim.unit), subject})
                                  : smt::anyOf(choices));
    return script_;
  }

private:
  smt::Term number(const mpz_class &value) const { return script_.number(value); }

  smt::Term declare(const Polynomial &value) {
    const smt::Term name = script_.variable("x" + std::to_string(variables_++));
    const auto [low, high] = equations_.rangeOf(value);
    script_.assume(smt::apply("<=", {number(low), name, number(high)}));
    if (high - low >= twoTo(widestCarry))
      return name;
    // An integer is one of a few values near zero, or lies beyond them.
    const mpz_class first = std::max<mpz_class>(low, std::min<mpz_class>(-listedValues, high));
    const mpz_class last = std::min<mpz_class>(high, first + 2 * listedValues);
    std::vector<smt::Term> choices{smt::apply("<=", {name, number(first - 1)}),
                                   smt::apply(">=", {name, number(last + 1)})};
    for (mpz_class each = first; each <= last; ++each)
      choices.push_back(smt::apply("=", {name, number(each)}));
    script_.assume(smt::anyOf(choices));
    return name;
  }

  smt::Term times(Monomial cases, const mpz_class &coefficient, const smt::Term &variable) {
    if (cases.empty())
      return smt::apply("*", {number(coefficient), variable});
    const unsigned atom = cases.back().variable;
    const unsigned exponent = cases.pop_back_val().exponent;
    if (!caseNames_.contains(atom))
      caseNames_[atom] = declare(Polynomial::variable(atom));
    const Interval &range = equations_.atoms[atom].range;
    smt::Term term;
    for (mpz_class value = range.low; value <= range.high; ++value) {
      mpz_class power;
      mpz_pow_ui(power.get_mpz_t(), value.get_mpz_t(), exponent);
      const smt::Term own = power == 0 ? number(0) : times(cases, coefficient * power, variable);
      term =
          term.empty()
              ? own
              : smt::apply("ite", {smt::apply("=", {caseNames_[atom], number(value)}), own, term});
    }
    return term;
  }

  const Equations &equations_;
  smt::Script script_;
  unsigned variables_ = 0;
  std::map<unsigned, smt::Term> caseNames_;
};

} // namespace

std::optional<smt::Script> linearize(const Equations &equations, const Polynomial &subject,
                                     const Claim &claim, std::vector<Polynomial> facts,
                                     const std::string &title) {
  std::vector<Polynomial> &rows = facts;
  rows.insert(rows.begin(), subject);
  const std::set<unsigned> cases = caseAtoms(equations, rows);
  std::vector<Group> groups = groupsOf(equations, rows, cases);
  if (groups.size() > mostVariables)
    return std::nullopt;
  for (const Group &group : groups)
    addProductBounds(equations, group, rows);
  return Linearizer(equations, title).run(groupsOf(equations, rows, cases), rows.size(), claim);
}

} // namespace atomc::audit::exact
