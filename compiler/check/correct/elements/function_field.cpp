#include "check/correct/elements/function_field.h"

#include "support/deadline.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::audit::exact {
namespace {

/// The first variables are the x and the y of so many points.
constexpr unsigned mostPoints = 8;
constexpr unsigned firstFree = 2 * mostPoints;
/// The formulas of the library stay far below this many products of terms.
constexpr std::size_t largestProduct = 200'000;

using Sum = FunctionField::Sum;

std::optional<FunctionField::Monomial> quotientOf(const FunctionField::Monomial &monomial,
                                                  const FunctionField::Monomial &divisor) {
  const auto term = algebra::Polynomial::Term{monomial, 1}.dividedBy({divisor, 1});
  return term ? std::optional(term->monomial) : std::nullopt;
}

Sum monic(Sum sum, const curves::Field &field) {
  if (sum.empty() || sum.begin()->second == 1)
    return sum;
  const mpz_class inverse = field.invert(sum.begin()->second).value();
  for (mpz_class &coefficient : llvm::make_second_range(sum))
    coefficient = field.multiply(coefficient, inverse);
  return sum;
}

} // namespace

FunctionField::FunctionField(const curves::CurveGroup &curve) : curve_(curve), field_(curve.field) {
  const auto named = [&](unsigned number) { return graph_.numbered(number); };
  const curves::SymbolicCurve law{curve.form, named(0), named(1)};
  const curves::SymbolicPoint p{named(2), named(3)}, q{named(4), named(5)};
  equation_ = law.equation(named(2), named(3));
  orderTwoTest_ = law.orderTwoTest(p);
  denominators_ = law.edwardsDenominators(p, q);
  negation_ = law.negate(p);
  sum_ = law.add(p, q);
  twice_ = curve.form == curves::CurveForm::Edwards ? law.add(p, p) : law.twice(p);
  constant(0);
}

Sum FunctionField::sumOf(const mpz_class &element) const {
  return element == 0 ? Sum{} : Sum{{{}, element}};
}

void FunctionField::addTerm(Sum &sum, const Monomial &monomial,
                            const mpz_class &coefficient) const {
  const auto [term, isNew] = sum.try_emplace(monomial, coefficient);
  if (!isNew)
    term->second = field_.add(term->second, coefficient);
  if (term->second == 0)
    sum.erase(term);
}

/// A rule replaces a term by smaller ones, so one pass from the largest does all.
Sum FunctionField::times(const Sum &a, const Sum &b) const {
  if (a.size() * b.size() > largestProduct)
    throw GaveUp("its formulas are too large for the proof");
  Sum product;
  for (const auto &[left, x] : a)
    for (const auto &[right, y] : b)
      addTerm(product, algebra::Polynomial::product(left, right),
              x == 1   ? y
              : y == 1 ? x
                       : field_.multiply(x, y));
  for (auto term = product.begin(); term != product.end();) {
    const Monomial monomial = term->first;
    for (const Sum &rule : rules_)
      if (const auto rest = quotientOf(monomial, rule.begin()->first)) {
        const mpz_class factor = field_.negate(term->second);
        for (const auto &[part, coefficient] : rule)
          addTerm(product, algebra::Polynomial::product(*rest, part),
                  field_.multiply(factor, coefficient));
        break;
      }
    term = product.upper_bound(monomial);
  }
  return product;
}

FunctionField::Function FunctionField::of(Sum numerator, std::optional<Sum> denominator) {
  if (numerator.empty() || !denominator)
    denominator = sumOf(1);
  if (denominator->size() == 1 && denominator->begin()->first.empty() &&
      denominator->begin()->second != 1)
    return of(times(numerator, sumOf(field_.invert(denominator->begin()->second).value())));
  const auto [known, isNew] =
      numbers_.try_emplace({std::move(numerator), std::move(*denominator)}, functions_.size());
  if (isNew)
    functions_.push_back(&known->first);
  return known->second;
}

FunctionField::Function FunctionField::variable(unsigned number) {
  return of({{Monomial{{firstFree + number, 1}}, 1}});
}

FunctionField::Affine FunctionField::point(unsigned number) {
  if (number >= mostPoints)
    throw GaveUp("it works on too many points");
  const auto pointOf = [&](unsigned index) {
    return Affine{of({{Monomial{{2 * index, 1}}, 1}}), of({{Monomial{{2 * index + 1, 1}}, 1}})};
  };
  while (rules_.size() <= number) {
    rules_.push_back(monic(functions_[equation(pointOf(rules_.size()))]->first, field_));
    // They hold the products in that equation, which the rule has not reduced.
    results_.clear();
  }
  return pointOf(number);
}

FunctionField::Function FunctionField::apply(Op op, Function a, Function b) {
  if (const auto known = results_.find({op, a, b}); known != results_.end())
    return known->second;
  const auto &[top, bottom] = *functions_[a];
  const auto &[otherTop, otherBottom] = *functions_[b];
  Function result = 0;
  if (op == Op::Multiply) {
    result = of(times(top, otherTop), times(bottom, otherBottom));
  } else if (op == Op::Divide) {
    if (otherTop.empty())
      throw GaveUp("the proof would divide by zero");
    result = of(times(top, otherBottom), times(bottom, otherTop));
  } else {
    const bool common = bottom == otherBottom;
    Sum total = common ? top : times(top, otherBottom);
    for (const auto &[monomial, coefficient] : common ? otherTop : times(otherTop, bottom))
      addTerm(total, monomial, op == Op::Add ? coefficient : field_.negate(coefficient));
    result = of(std::move(total), common ? bottom : times(bottom, otherBottom));
  }
  return results_[{op, a, b}] = result;
}

FunctionField::Function FunctionField::power(Function a, unsigned exponent) {
  return exponent == 0 ? integer(1) : exponent == 1 ? a : multiply(power(a, exponent - 1), a);
}

FunctionField::Function FunctionField::coreOf(Function a, const std::set<unsigned> &units) {
  const Sum &numerator = functions_[a]->first;
  if (numerator.empty())
    return a;
  const auto [known, isNew] = cores_.try_emplace({a, units});
  if (!isNew)
    return known->second;
  Monomial common;
  for (algebra::Polynomial::Power power : numerator.begin()->first) {
    if (power.variable < firstFree || !units.contains(power.variable - firstFree))
      continue;
    for (const Monomial &monomial : llvm::make_first_range(numerator)) {
      const auto *own = llvm::find_if(
          monomial, [&](const auto &each) { return each.variable == power.variable; });
      power.exponent =
          own == monomial.end() ? 0U : std::min<unsigned>(power.exponent, own->exponent);
    }
    if (power.exponent != 0)
      common.push_back(power);
  }
  Sum rest;
  for (const auto &[monomial, coefficient] : numerator)
    rest.emplace(quotientOf(monomial, common).value(), coefficient);
  return known->second = of(monic(std::move(rest), field_));
}

bool FunctionField::isSolved(Function core) const {
  const Sum &sum = functions_[core]->first;
  return !sum.empty() && sum.begin()->second == 1 && sum.begin()->first.size() == 1 &&
         sum.begin()->first[0].exponent == 1;
}

FunctionField::Function FunctionField::solvedWith(Function a, Function core) {
  const Monomial solved = functions_[core]->first.begin()->first;
  const Function value = subtract(of({{solved, 1}}), core);
  std::map<unsigned, Sum> byExponent;
  for (const auto &[monomial, coefficient] : functions_[a]->first) {
    Monomial rest = monomial;
    unsigned exponent = 0;
    for (; const auto quotient = quotientOf(rest, solved); ++exponent)
      rest = *quotient;
    byExponent[exponent].emplace(rest, coefficient);
  }
  Function result = integer(0);
  for (auto &[exponent, factor] : byExponent)
    result = add(result, multiply(of(std::move(factor)), power(value, exponent)));
  return result;
}

std::optional<unsigned> FunctionField::variableOf(Function a) const {
  const auto &[top, bottom] = *functions_[a];
  if (top.size() != 1 || top.begin()->first.size() != 1 ||
      top.begin()->first[0].variable < firstFree)
    return std::nullopt;
  return top.begin()->first[0].variable - firstFree;
}

std::array<FunctionField::Function, 2> FunctionField::edwardsDenominators(Affine p, Affine q) {
  return {evaluate(denominators_[0], p, q), evaluate(denominators_[1], p, q)};
}

FunctionField::Function FunctionField::evaluate(const algebra::Fraction &fraction, Affine p,
                                                Affine q) {
  const std::array values{constant(curve_.a), constant(curve_.b), p.x, p.y, q.x, q.y};
  const std::vector<Function> parts =
      algebra::Cone(fraction.parts()).substitute(*this, [&](algebra::Expression variable) {
        return values.at(variable.number());
      });
  Function result = parts[0];
  for (const auto &[index, factor] : llvm::enumerate(fraction.denominator))
    result = divide(result, power(parts[index + 1], factor.second));
  return result;
}

} // namespace atomc::audit::exact
