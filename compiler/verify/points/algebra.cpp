#include "verify/points/algebra.h"

#include "curves/formulas/relations.h"

#include <algorithm>

namespace atomc::verify::points {
namespace {

std::string placeOf(const Coordinates &coordinates) {
  return std::string(coordinates.system->name) + "(...) on line " +
         std::to_string(coordinates.where.line());
}

/// Adds the point unless it is at infinity, with one sign for it and its negative.
void addUpToSign(std::set<Multiple> &points, const Family &family, const Multiple &point) {
  const Multiple reduced = family.reduce(point);
  if (!reduced.isZero())
    points.insert(reduced.terms.back().second < 0 ? family.reduce(-reduced) : reduced);
}

/// The points that a schedule is likely to pass on its way from some points to the target.
std::set<Multiple> pointsOnTheWay(const Family &family, const std::set<Multiple> &points,
                                  const Multiple &target) {
  std::set<Multiple> more = points;
  for (const Multiple &p : points)
    for (const Multiple &q : points)
      for (const long sign : {1, -1})
        addUpToSign(more, family, p.plus(sign, q));
  for (const auto &[generator, count] : family.reduce(target).terms)
    for (long part = count; part != 0; part /= 2)
      addUpToSign(more, family, part * Multiple::variable(generator));
  return more;
}

/// Writes the identities from which it follows that a gate is zero. Each product is reduced at
/// once, which keeps the polynomials small, and takes an identity of its own.
class Certificate {
public:
  Certificate(const Circuit &circuit, const GenericMember &member, const Deadline &deadline)
      : circuit_(circuit), member_(member), deadline_(deadline) {}

  std::optional<smt::Script> of(Ref zero, const std::string &title) {
    const std::vector<Ref> used = circuit_.cone({zero});
    std::vector<formulas::Relation> equations;
    for (const unsigned generator : member_.family().freeGenerators())
      if (const Ref y = member_.yVariable(generator); std::ranges::binary_search(used, y))
        equations.push_back({expand(member_.equation(generator)), variableOf(y)});
    relations_.emplace(std::move(equations), member_.isBinary());
    expressions_.clear();
    if (!relations_->claimZero(expand(zero)))
      return std::nullopt;
    return relations_->script(title);
  }

private:
  using Expression = formulas::Expression;

  unsigned variableOf(Ref ref) {
    const unsigned id = variables_.emplace(ref, variables_.size()).first->second;
    if (id >= formulas::Polynomial::maxVariables)
      throw GaveUp("too many values go into one view; state more views on the way");
    return id;
  }

  Expression expand(Ref root) {
    for (const Ref ref : circuit_.cone({root})) {
      deadline_.enforce();
      expressions_[ref] = expandGate(ref);
    }
    return expressions_.at(root);
  }

  Expression expandGate(Ref ref) {
    using Kind = Circuit::Gate::Kind;
    const Circuit::Gate &gate = circuit_[ref];
    if (gate.isLeaf())
      return gate.kind == Kind::Variable ? Expression::variable(variableOf(ref))
                                         : Expression::constant(mpz_class(gate.text));
    const Expression &left = expressions_.at(gate.left);
    const Expression &right = expressions_.at(gate.right);
    if (gate.kind != Kind::Multiply)
      return gate.kind == Kind::Add ? left + right : left - right;
    Expression product = left * right;
    if (!relations_)
      return product;
    Expression reduced(relations_->reduce(product.expanded()).value);
    const bool shorter = reduced.expanded().terms().size() < product.expanded().terms().size();
    return shorter && relations_->claimZero(product - reduced) ? reduced : product;
  }

  const Circuit &circuit_;
  const GenericMember &member_;
  const Deadline &deadline_;
  std::optional<formulas::Relations> relations_;
  std::map<Ref, unsigned> variables_;
  std::map<Ref, Expression> expressions_;
};

} // namespace

bool Algebra::provesZero(const GenericMember &member, const Fraction &value,
                         const std::string &claim) {
  const std::pair key{member.parameter(), value.numerator};
  if (const auto known = zero_.find(key); known != zero_.end())
    return known->second;
  if (!guesser_.looksZero(member, value))
    return false;
  const std::optional<smt::Script> script =
      Certificate(circuit_, member, prover_.deadline()).of(value.numerator, claim);
  return zero_[key] = script && prover_.proves("points", *script);
}

bool Algebra::provesHolds(GenericMember &member, const Coordinates &coordinates,
                          const Multiple &point) {
  const ir::CoordinateSystem &system = *coordinates.system;
  const Fraction x = member.value(coordinates.values[0]);
  const Fraction y = member.value(coordinates.values[1]);
  const Fraction z = member.value(coordinates.z());
  std::vector<Fraction> zeros;
  if (!member.family().reduce(point).isZero()) {
    const AffinePoint expected = member.affine(point);
    zeros.push_back(x - expected.x * z.power(system.xWeight));
    if (system.hasY())
      zeros.push_back(y - expected.y * z.power(system.yWeight));
  } else {
    zeros.push_back(z);
    if (system.hasY())
      zeros.push_back(!system.xAtInfinity   ? x
                      : !system.yAtInfinity ? y
                                            : x.power(system.yWeight) - y.power(system.xWeight));
  }
  return std::ranges::all_of(zeros, [&](const Fraction &zero) {
    return provesZero(member, zero, "a coordinate of " + placeOf(coordinates));
  });
}

std::optional<std::set<Multiple>> Algebra::factor(GenericMember &member, const Fraction &value,
                                                  const std::set<Multiple> &points) {
  const Family &family = member.family();
  std::vector<Fraction> factors = member.constantUnits();
  std::set<Ref> scales;
  for (unsigned view = 0; view < member.anchor().views.size(); ++view)
    scales.insert(member.scale(view));
  for (const Ref ref : circuit_.cone(value.gates()))
    if (scales.contains(ref) || units_.contains(ref))
      factors.push_back({&circuit_, ref});

  // Each further factor is finite and not zero while its points are finite.
  std::vector<std::vector<Multiple>> conditions(factors.size());
  for (const Multiple &p : points)
    if (!family.reduce(2L * p).isZero()) {
      factors.push_back(member.tangentRun(member.affine(p)));
      conditions.push_back({2L * p});
    }
  for (auto p = points.begin(); p != points.end(); ++p)
    for (auto q = points.begin(); q != p; ++q) {
      factors.push_back(member.affine(*p).x - member.affine(*q).x);
      conditions.push_back({*p, *q, *p + *q, *p - *q});
    }

  const std::optional<Guesser::Product> guess = guesser_.product(member, value, factors);
  if (!guess)
    return std::nullopt;
  Fraction product = guess->constant;
  std::set<Multiple> zeros;
  for (std::size_t at = 0; at < factors.size(); ++at) {
    if (guess->exponents[at] == 0)
      continue;
    product = product * factors[at].power(guess->exponents[at]);
    for (const Multiple &point : conditions[at])
      addUpToSign(zeros, family, point);
  }
  if (!provesZero(member, value - product,
                  "the factors of a coordinate, which tell when it is zero"))
    return std::nullopt;
  return zeros;
}

std::optional<std::set<Multiple>> Algebra::zerosOf(GenericMember &member, Ref gate,
                                                   const Multiple &target) {
  const Family &family = member.family();
  const Fraction value = member.value(gate);
  const auto [entry, isNew] = zeros_.try_emplace({family, value});
  if (isNew) {
    std::set<Multiple> points;
    for (unsigned generator = 0; generator < FirstView + member.anchor().views.size(); ++generator)
      if (generator != OrderTwo)
        addUpToSign(points, family, Multiple::variable(generator));
    entry->second = factor(member, value, points);
    if (!entry->second)
      entry->second = factor(member, value, pointsOnTheWay(family, points, target));
  }
  std::optional<std::set<Multiple>> zeros = entry->second;

  // The generic coordinates of a finite view are those of a member only while it is finite there.
  const std::vector<Ref> used = circuit_.cone({gate});
  for (unsigned view = 0; zeros && view < member.anchor().views.size(); ++view)
    for (const Ref coordinate : member.anchor().views[view].values)
      if (std::ranges::binary_search(used, coordinate))
        addUpToSign(*zeros, family, viewPoint(view));
  return zeros;
}

} // namespace atomc::verify::points
