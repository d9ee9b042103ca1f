#include "verify/points/family.h"

#include <algorithm>
#include <cstdlib>
#include <ranges>

namespace atomc::verify::points {
namespace {

std::optional<Multiple> halved(Multiple point) {
  for (auto &[generator, count] : point.terms) {
    if (count % 2 != 0)
      return std::nullopt;
    count /= 2;
  }
  return point;
}

} // namespace

Multiple Family::reduce(const Multiple &point) const {
  const Multiple sum = point.substitute([&](unsigned generator) {
    const auto entry = solved_.find(generator);
    return entry == solved_.end() ? Multiple::variable(generator) : entry->second;
  });
  const long count = sum.coefficient(OrderTwo);
  return sum.plus((count & 1) - count, Multiple::variable(OrderTwo));
}

Multiple Family::withoutOrderTwo(const Multiple &point) const {
  return point.substitute([&](unsigned generator) {
    return generator == OrderTwo ? *orderTwo_ : Multiple::variable(generator);
  });
}

std::vector<unsigned> Family::freeGenerators() const {
  std::vector<unsigned> generators;
  for (unsigned generator = 0; generator < FirstView + views_; ++generator)
    if (generator != OrderTwo && !solved_.contains(generator))
      generators.push_back(generator);
  return generators;
}

bool Family::solve(const Multiple &point) {
  const Multiple zero = reduce(point);
  for (std::size_t at = zero.terms.size(); at-- > 0;)
    if (const auto [generator, count] = zero.terms[at];
        generator != OrderTwo && std::abs(count) == 1) {
      solved_[generator] = Multiple::variable(generator).plus(-count, zero);
      for (auto &[other, value] : solved_)
        value = reduce(value);
      return true;
    }
  return false;
}

std::vector<Family> Family::settled() const {
  const Multiple base = reduce(Multiple::variable(Base));
  if (base.isZero())
    return {};
  const std::vector<unsigned> generators = freeGenerators();
  if (base != Multiple::variable(OrderTwo) || generators.empty())
    return {*this};
  std::vector<Family> families;
  for (const Multiple &value : {Multiple(), base}) {
    Family family = *this;
    family.solve(Multiple::variable(generators.front()) - value);
    std::ranges::move(family.settled(), std::back_inserter(families));
  }
  return families;
}

std::optional<std::vector<Family>> Family::whereInfinite(const Multiple &point) const {
  const Multiple zero = reduce(point);
  const Multiple orderTwo = Multiple::variable(OrderTwo);
  if (zero == orderTwo)
    return std::vector<Family>();
  Family family = *this;
  if (zero.isZero() || family.solve(zero))
    return family.settled();

  // Every point here is a multiple of the base, and a cyclic group has one point of order 2.
  const std::optional<Multiple> half = halved(zero);
  if (!half || !family.solve(*half - orderTwo))
    return std::nullopt;
  family.orderTwo_ = orderTwo_.value_or(*half);
  std::vector<Family> families = whereInfinite(*half).value();
  std::ranges::move(family.settled(), std::back_inserter(families));
  return families;
}

GenericMember::GenericMember(Circuit &circuit, const ir::PointBase &form, const Anchor &anchor,
                             Family family)
    : circuit_(circuit), anchor_(anchor), family_(std::move(family)), binary_(form.binary),
      a_(whole(form.a ? circuit.literal(*form.a) : aVariable())) {
  using ir::CurveValue;
  const Fraction t = whole(parameter());
  b_ = binary_ ? t.power(4) : family_.hasOrderTwo() ? t.integer(0) - t.power(3) - a_ * t : t;
  const AffinePoint base = affine(Multiple::variable(Base));
  for (const auto &[name, value] : {std::pair{CurveValue::X, base.x},
                                    {CurveValue::Y, base.y},
                                    {CurveValue::A, a_},
                                    {CurveValue::B, b_},
                                    {CurveValue::SquareRoot, t.power(2)},
                                    {CurveValue::FourthRoot, t}})
    registers_[variableOf(circuit, name)] = value;
  for (unsigned view = 0; view < anchor.views.size(); ++view)
    bind(view);
}

Ref GenericMember::parameter() const {
  return circuit_.variable(binary_ ? "c" : family_.hasOrderTwo() ? "t" : "b");
}

Ref GenericMember::xVariable(unsigned generator) const {
  return circuit_.variable("x" + std::to_string(generator));
}

Ref GenericMember::yVariable(unsigned generator) const {
  return circuit_.variable("y" + std::to_string(generator));
}

Ref GenericMember::scale(unsigned view) const {
  const auto first = std::ranges::find(anchor_.views, anchor_.views[view].z(), &Coordinates::z);
  return circuit_.variable("z" + std::to_string(first - anchor_.views.begin()));
}

Ref GenericMember::equation(unsigned generator) const {
  const Fraction x = whole(xVariable(generator));
  const Fraction y = whole(yVariable(generator));
  const Fraction left = binary_ ? y * y + x * y : y * y;
  return (left - (x.power(3) + a_ * x.power(binary_ ? 2 : 1) + b_)).numerator;
}

std::vector<Fraction> GenericMember::constantUnits() const {
  const Fraction t = whole(parameter());
  if (binary_)
    return {t};
  if (family_.hasOrderTwo())
    return {t.integer(3) * t * t + a_};
  return {};
}

Fraction GenericMember::tangentRun(const AffinePoint &point) const {
  return binary_ ? point.x : point.y;
}

/// The sum of `p` and another point, given the slope of the line through both.
AffinePoint GenericMember::thirdPoint(const Fraction &slope, const AffinePoint &p,
                                      const Fraction &otherX) const {
  const Fraction x = (binary_ ? slope * slope + slope + a_ : slope * slope) - p.x - otherX;
  const Fraction y = slope * (p.x - x) - p.y;
  return {x, binary_ ? y + x : y};
}

AffinePoint GenericMember::affine(const Multiple &point) {
  const Multiple reduced = family_.reduce(point);
  if (!points_.contains(reduced))
    points_.emplace(reduced, compute(reduced));
  return points_.at(reduced);
}

/// The two points of each sum differ in more than their sign, and none that is doubled has order 2.
AffinePoint GenericMember::compute(const Multiple &point) {
  if (point.isZero())
    throw GaveUp("a point at infinity has no affine coordinates");
  const auto [generator, count] = point.terms.back();
  const Fraction t = whole(parameter());
  if (point == Multiple::variable(OrderTwo))
    return binary_ ? AffinePoint{t.integer(0), t * t} : AffinePoint{t, t.integer(0)};
  if (point == Multiple::variable(generator))
    return {whole(xVariable(generator)), whole(yVariable(generator))};
  if (count < 0) {
    const AffinePoint p = affine(-point);
    return {p.x, (binary_ ? p.x : t.integer(0)) - p.y};
  }
  if (const std::optional<Multiple> half = halved(point)) {
    const AffinePoint p = affine(*half);
    return thirdPoint(binary_ ? p.x + p.y / p.x : (t.integer(3) * p.x * p.x + a_) / (p.y + p.y), p,
                      p.x);
  }
  const Multiple last = (point.terms.size() == 1 ? 1L : count) * Multiple::variable(generator);
  const AffinePoint p = affine(last);
  const AffinePoint q = affine(point - last);
  return thirdPoint((p.y - q.y) / (p.x - q.x), p, q.x);
}

void GenericMember::bind(unsigned view) {
  const Coordinates &held = anchor_.views[view];
  const ir::CoordinateSystem &system = *held.system;
  const Fraction z = whole(scale(view));
  const bool finite = !family_.reduce(viewPoint(view)).isZero();
  const AffinePoint point =
      finite ? affine(viewPoint(view))
             : AffinePoint{z.integer(system.xAtInfinity), z.integer(system.yAtInfinity)};
  registers_.emplace(held.values[0], point.x * z.power(system.xWeight));
  if (system.hasY())
    registers_.emplace(held.values[1], point.y * z.power(system.yWeight));
  registers_.emplace(held.z(), finite ? z : z.integer(0));
}

Fraction GenericMember::value(Ref gate) const {
  const auto [entry, isNew] = values_.try_emplace(gate);
  if (isNew)
    entry->second = substitute(circuit_, gate, registers_);
  return entry->second;
}

void GenericMember::erase(unsigned view) {
  values_.clear();
  for (const Ref coordinate : anchor_.views[view].values)
    registers_[coordinate] = a_.integer(0);
}

} // namespace atomc::verify::points
