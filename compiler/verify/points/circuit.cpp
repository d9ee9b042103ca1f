#include "verify/points/circuit.h"

#include "support/deadline.h"

#include <algorithm>
#include <set>

namespace atomc::verify::points {
namespace {

constexpr std::size_t maxGates = 1 << 20;

using Factors = std::map<Ref, unsigned>;

/// `start` times the factors of `all` that are left after those of `some`.
Ref timesTheRest(Circuit &circuit, Ref start, const Factors &all, const Factors &some) {
  for (const auto &[factor, exponent] : all) {
    const auto other = some.find(factor);
    const unsigned taken = other == some.end() ? 0 : std::min(other->second, exponent);
    start = circuit.multiply(start, circuit.power(factor, exponent - taken));
  }
  return start;
}

Fraction overCommonDenominator(const Fraction &a, const Fraction &b, Ref (Circuit::*op)(Ref, Ref)) {
  Circuit &circuit = *a.circuit;
  Factors common = a.denominator;
  for (const auto &[factor, exponent] : b.denominator)
    common[factor] = std::max(common[factor], exponent);
  const Ref left = timesTheRest(circuit, a.numerator, common, a.denominator);
  const Ref right = timesTheRest(circuit, b.numerator, common, b.denominator);
  return {&circuit, (circuit.*op)(left, right), common};
}

} // namespace

Ref Circuit::intern(const Gate &gate) {
  const auto [entry, isNew] = known_.try_emplace(gate, gates_.size());
  if (isNew)
    gates_.push_back(gate);
  if (gates_.size() > maxGates)
    throw GaveUp("there are too many field operations between its views");
  return entry->second;
}

bool Circuit::is(Ref ref, const char *literal) const {
  return gates_[ref].kind == Gate::Kind::Literal && gates_[ref].text == literal;
}

Ref Circuit::add(Ref a, Ref b) {
  if (is(a, "0") || is(b, "0"))
    return is(a, "0") ? b : a;
  return intern({Gate::Kind::Add, std::min(a, b), std::max(a, b)});
}

Ref Circuit::subtract(Ref a, Ref b) {
  if (a == b)
    return literal(0);
  return is(b, "0") ? a : intern({Gate::Kind::Subtract, a, b});
}

Ref Circuit::multiply(Ref a, Ref b) {
  if (is(a, "0") || is(b, "1"))
    return a;
  if (is(b, "0") || is(a, "1"))
    return b;
  return intern({Gate::Kind::Multiply, std::min(a, b), std::max(a, b)});
}

Ref Circuit::power(Ref a, unsigned exponent) {
  if (exponent == 0)
    return literal(1);
  const Ref root = power(a, exponent / 2);
  const Ref square = multiply(root, root);
  return exponent % 2 ? multiply(square, a) : square;
}

std::vector<Ref> Circuit::cone(const std::vector<Ref> &roots) const {
  std::set<Ref> needed;
  for (std::vector<Ref> waiting = roots; !waiting.empty();) {
    const Ref ref = waiting.back();
    waiting.pop_back();
    if (needed.insert(ref).second && !gates_[ref].isLeaf())
      waiting.insert(waiting.end(), {gates_[ref].left, gates_[ref].right});
  }
  return {needed.begin(), needed.end()};
}

Fraction Fraction::power(long exponent) const {
  if (exponent <= 0)
    return exponent == 0 ? integer(1) : integer(1) / power(-exponent);
  Fraction result{circuit, circuit->power(numerator, exponent), denominator};
  for (auto &[factor, count] : result.denominator)
    count *= exponent;
  return result;
}

std::vector<Ref> Fraction::gates() const {
  std::vector<Ref> all{numerator};
  for (const auto &[factor, exponent] : denominator)
    all.push_back(factor);
  return all;
}

Fraction operator+(const Fraction &a, const Fraction &b) {
  return overCommonDenominator(a, b, &Circuit::add);
}

Fraction operator-(const Fraction &a, const Fraction &b) {
  return overCommonDenominator(a, b, &Circuit::subtract);
}

Fraction operator*(const Fraction &a, const Fraction &b) {
  Fraction product{a.circuit, a.circuit->multiply(a.numerator, b.numerator), a.denominator};
  for (const auto &[factor, exponent] : b.denominator)
    product.denominator[factor] += exponent;
  return product;
}

Fraction operator/(const Fraction &a, const Fraction &b) {
  Fraction quotient{a.circuit, timesTheRest(*a.circuit, a.numerator, b.denominator, a.denominator)};
  for (const auto &[factor, exponent] : a.denominator) {
    const auto other = b.denominator.find(factor);
    const unsigned cancelled = other == b.denominator.end() ? 0 : other->second;
    if (exponent > cancelled)
      quotient.denominator[factor] = exponent - cancelled;
  }
  ++quotient.denominator[b.numerator];
  return quotient;
}

Fraction substitute(Circuit &circuit, Ref root, const std::map<Ref, Fraction> &replaced) {
  using Kind = Circuit::Gate::Kind;
  std::map<Ref, Fraction> values;
  for (const Ref ref : circuit.cone({root})) {
    // A copy, since the circuit grows.
    const Circuit::Gate gate = circuit[ref];
    if (gate.isLeaf()) {
      const auto found = replaced.find(ref);
      values[ref] = found == replaced.end() ? Fraction{&circuit, ref} : found->second;
      continue;
    }
    const Fraction &left = values.at(gate.left);
    const Fraction &right = values.at(gate.right);
    values[ref] = gate.kind == Kind::Add        ? left + right
                  : gate.kind == Kind::Subtract ? left - right
                  : gate.kind == Kind::Multiply ? left * right
                                                : left / left.integer(2);
  }
  return values.at(root);
}

} // namespace atomc::verify::points
