#include "curves/formulas/law.h"

#include "support/deadline.h"

namespace atomc::formulas {
namespace {

using curves::CurveForm;

constexpr Variable xVariables[] = {X1, X2}, yVariables[] = {Y1, Y2};

Expression number(int value) {
  return Expression::constant(value);
}

SymbolicPoint freePoint(const CurveFamily &family, Place place, unsigned index) {
  const Fraction x(Expression::variable(xVariables[index]));
  const Fraction y(Expression::variable(yVariables[index]));
  if (place != Place::OrderTwo)
    return {x, y, place == Place::Infinite};
  if (family.form() == CurveForm::Binary)
    return {Fraction(), Fraction(family.constant(ConstantB, 1))};
  return {x, Fraction()};
}

SymbolicPoint negativeOf(CurveForm form, const SymbolicPoint &point) {
  if (form == CurveForm::Edwards)
    return {-point.x, point.y, point.infinite};
  return {point.x, form == CurveForm::Binary ? point.x + point.y : -point.y, point.infinite};
}

std::array<SymbolicPoint, 2> pointsOf(const CurveFamily &family, const Region &region) {
  const SymbolicPoint p = freePoint(family, region.places[0], 0);
  if (region.kinship == Kinship::Unrelated)
    return {p, freePoint(family, region.places[1], 1)};
  return {p, region.kinship == Kinship::Equal ? p : negativeOf(family.form(), p)};
}

Relations relationsOf(const CurveFamily &family, const Region &region) {
  const std::array<SymbolicPoint, 2> points = pointsOf(family, region);
  std::vector<Relation> ordinary, orderTwo;
  for (unsigned i = 0; i < (region.kinship == Kinship::Unrelated ? 2 : 1); ++i) {
    const Expression &x = points[i].x.numerator(), &y = points[i].y.numerator();
    if (region.places[i] == Place::Infinite)
      continue;
    if (region.places[i] != Place::OrderTwo) {
      // On an Edwards curve this leads with 1 - d x^2, which is not zero as d is not a square.
      ordinary.push_back({family.equation(x, y), yVariables[i]});
    } else if (family.form() == CurveForm::Binary) {
      continue;
    } else if (orderTwo.empty()) {
      // Solving for b leaves a ring in which factors are unique.
      orderTwo.push_back(
          {family.equation(x, y), family.representation().b ? xVariables[i] : ConstantB});
    } else {
      // The difference of the two equations, divided by x1 - x2.
      const Expression &first = points[0].x.numerator();
      ordinary.push_back({x * x + x * first + first * first + family.constant(ConstantA), X2});
    }
  }
  ordinary.insert(ordinary.end(), orderTwo.begin(), orderTwo.end());
  return {std::move(ordinary), family.form() == CurveForm::Binary};
}

} // namespace

CurveFamily::CurveFamily(const curves::Representation &representation, unsigned rootDepth)
    : representation_(representation),
      rootDepth_(representation.form == CurveForm::Binary ? std::max(rootDepth, 1U) : 0) {
  if (rootDepth_ > 5)
    throw GaveUp("it takes too many square roots");
}

Expression CurveFamily::constant(Variable which, unsigned roots) const {
  const std::optional<mpz_class> &fixed =
      which == ConstantA ? representation_.a : representation_.b;
  // In characteristic 2 an integer is 0 or 1, and is its own root.
  if (fixed)
    return Expression::constant(*fixed);
  return Expression(Polynomial::variable(which, 1U << (rootDepth_ - roots)));
}

Expression CurveFamily::equation(const Expression &x, const Expression &y) const {
  const Expression a = constant(ConstantA), b = constant(ConstantB), xx = x * x, yy = y * y;
  if (form() == CurveForm::Weierstrass)
    return yy - (xx * x + a * x + b);
  if (form() == CurveForm::Edwards)
    return a * xx + yy - (number(1) + b * xx * yy);
  return yy + x * y - (xx * x + a * xx + b);
}

Expression CurveFamily::discriminant() const {
  const Expression a = constant(ConstantA), b = constant(ConstantB);
  if (form() == CurveForm::Weierstrass)
    return number(4) * a.power(3) + number(27) * b * b;
  return form() == CurveForm::Edwards ? a * b * (a - b) : b;
}

Polynomial CurveFamily::withoutRoots(const Polynomial &polynomial) const {
  const unsigned step = 1U << rootDepth_;
  Polynomial result;
  for (const Polynomial::Term &term : polynomial.terms()) {
    Polynomial product(term.coefficient);
    for (unsigned id = 0; id < Polynomial::maxVariables; ++id) {
      const unsigned exponent = Polynomial::exponentOf(term.monomial, id);
      const bool isRoot = id == ConstantA || id == ConstantB;
      if (isRoot && exponent % step != 0)
        return withoutRoots((polynomial * polynomial).modTwo());
      product = product * Polynomial::variable(id, isRoot ? exponent / step : exponent);
    }
    result = result + product;
  }
  return result;
}

// Let a = s^2, and let e = d x1 x2 y1 y2 be 1 or -1, so that no coordinate is 0. The identities say
// that d (x1 y1 (s x2 + y2))^2 is a square, and the same with -s. As d is none, s x2 + y2 and
// s x2 - y2 are both 0, and so is y2: a contradiction.
smt::Script CurveFamily::completenessCertificate() const {
  const auto variable = Expression::variable;
  const Expression x1 = variable(X1), y1 = variable(Y1), x2 = variable(X2), y2 = variable(Y2);
  const Expression d = constant(ConstantB), s = variable(0), e = d * x1 * x2 * y1 * y2;
  const Expression first = equation(x1, y1), second = equation(x2, y2);
  const Expression scale = d * (x1 * y1).power(2);
  Relations none({}, false);
  for (const Expression &root : {s, -s}) {
    const Expression difference = (root * x1 + e * y1).power(2) - scale * (root * x2 + y2).power(2);
    const Expression vanishing = first - scale * second +
                                 (y1 * y1 - number(1)) * (e * e - number(1)) +
                                 (x1 * x1 - scale * x2 * x2) * (s * s - constant(ConstantA));
    if (!none.claimZero(difference - vanishing))
      throw GaveUp("the completeness of the Edwards law could not be confirmed");
  }
  return none.script("the Edwards law has no zero denominator if a is a square and d is not");
}

Law::Law(const CurveFamily &family, const Region &region, unsigned freePoints)
    : family_(&family), points_(pointsOf(family, region)), locus_(relationsOf(family, region)) {
  assumeWhatTheRegionSays(region, freePoints);
}

void Law::assumeWhatTheRegionSays(const Region &region, unsigned freePoints) {
  const Expression a = family_->constant(ConstantA), b = family_->constant(ConstantB);
  locus_.assumeNonZero(family_->discriminant());
  if (family_->form() == CurveForm::Edwards) {
    for (unsigned i = 0; i < freePoints; ++i) {
      // Neither d nor d / a is a square.
      locus_.assumeNonZero(number(1) - b * points_[i].x.numerator().power(2));
      locus_.assumeNonZero(a - b * points_[i].y.numerator().power(2));
    }
    for (unsigned i = 0; i < freePoints; ++i)
      for (unsigned j = i; j < freePoints; ++j)
        assumeEdwardsDenominators(points_[i], points_[j]);
    return;
  }
  for (unsigned i = 0; i < freePoints; ++i)
    if (region.places[i] == Place::Ordinary) {
      const Expression test = orderTwoTest(points_[i]).numerator();
      locus_.assumeNonZero(test);
      locus_.assumeNonZero(test * test);
    }
  for (unsigned i = 0; i < freePoints; ++i)
    if (region.places[i] == Place::OrderTwo && family_->form() == CurveForm::Weierstrass) {
      // x is a simple root of the cubic, so the derivative there divides the discriminant.
      const Expression derivative = number(3) * points_[i].x.numerator().power(2) + a;
      if (locus_.isZero(family_->discriminant() -
                        derivative * derivative * (derivative + number(3) * a)))
        locus_.assumeNonZero(derivative);
    }
  if (region.kinship == Kinship::Unrelated && !points_[0].infinite && !points_[1].infinite)
    locus_.assumeNonZero((points_[0].x - points_[1].x).numerator());
}

void Law::assumeEdwardsDenominators(const SymbolicPoint &p, const SymbolicPoint &q) {
  const Fraction one = Fraction::constant(1);
  const Fraction twist = Fraction(family_->constant(ConstantB)) * p.x * q.x * p.y * q.y;
  locus_.assumeNonZero((one + twist).numerator());
  locus_.assumeNonZero((one - twist).numerator());
}

Fraction Law::orderTwoTest(const SymbolicPoint &point) const {
  return family_->form() == CurveForm::Binary ? point.x : point.y;
}

Fraction Law::quotient(const Fraction &numerator, const Fraction &denominator) {
  const std::optional<Fraction> inverse = locus_.invert(denominator);
  if (!inverse)
    throw GaveUp("a denominator of the addition law could not be decided");
  return numerator * *inverse;
}

SymbolicPoint Law::edwardsAdd(const SymbolicPoint &p, const SymbolicPoint &q) {
  assumeEdwardsDenominators(p, q);
  const Fraction a(family_->constant(ConstantA)), d(family_->constant(ConstantB));
  const Fraction one = Fraction::constant(1), twist = d * p.x * q.x * p.y * q.y;
  return {quotient(p.x * q.y + p.y * q.x, one + twist),
          quotient(p.y * q.y - a * p.x * q.x, one - twist)};
}

SymbolicPoint Law::add(const SymbolicPoint &p, const SymbolicPoint &q) {
  if (p.infinite || q.infinite)
    return p.infinite ? q : p;
  const CurveForm form = family_->form();
  if (form == CurveForm::Edwards)
    return edwardsAdd(p, q);

  const Fraction a(family_->constant(ConstantA));
  const auto same = [&](const Fraction &u, const Fraction &v) {
    return locus_.isZero((u - v).numerator());
  };
  Fraction slope;
  if (!same(p.x, q.x))
    slope = quotient(q.y - p.y, q.x - p.x);
  else if (same(p.y, negativeOf(form, q).y))
    return {{}, {}, true};
  else if (!same(p.y, q.y))
    throw GaveUp("two points could not be told to be equal or opposite");
  else if (form == CurveForm::Binary)
    slope = p.x + quotient(p.y, p.x);
  else
    slope = quotient(Fraction::constant(3) * p.x * p.x + a, p.y + p.y);

  Fraction x = slope * slope - p.x - q.x;
  if (form == CurveForm::Binary)
    x = x + slope + a;
  return negativeOf(form, {x, p.y + slope * (x - p.x)});
}

SymbolicPoint Law::pointAt(const curves::Combination &combination) {
  // On an Edwards curve too, `infinite` stands for the neutral element until the end.
  SymbolicPoint sum{{}, {}, true};
  for (unsigned i = 0; i < 2; ++i) {
    const SymbolicPoint term =
        combination[i] < 0 ? negativeOf(family_->form(), points_[i]) : points_[i];
    for (int count = 0; count < std::abs(combination[i]); ++count)
      sum = add(sum, term);
  }
  if (sum.infinite && family_->form() == CurveForm::Edwards)
    return {Fraction(), Fraction::constant(1)};
  return sum;
}

} // namespace atomc::formulas
