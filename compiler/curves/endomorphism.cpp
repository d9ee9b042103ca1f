#include "curves/endomorphism.h"

#include "algebra/integers.h"
#include "support/diagnostic.h"
#include "support/prime.h"
#include "support/wording.h"

#include <algorithm>
#include <array>
#include <utility>

namespace atomc::curves {
namespace {

void requireEndomorphism(const Curve &curve, SourceRange where) {
  const mpz_class count = curve.pointCount();
  const char *obstacle = curve.form != CurveForm::Weierstrass || curve.a != 0
                             ? "its equation is not y^2 = x^3 + b"
                         : curve.field.modulus() % 3 != 1 ? "its field has no cube root of 1 but 1"
                         : count <= 3 || count != curve.order || !passesAsPrime(count)
                             ? "its number of points is no prime above 3"
                             : nullptr;
  if (obstacle)
    throw Error(where, "the curve " + quote(curve.name) + " has no endomorphism 'phi': " + obstacle,
                "choose a curve that has one, such as secp256k1, or another schedule, such as "
                "signed_window");
}

/// The two other than 1, modulo a prime that is 1 modulo 3. The lesser comes first.
std::array<mpz_class, 2> cubeRootsOfOne(const mpz_class &prime) {
  const Field field = Field::prime(prime);
  mpz_class root = 1;
  for (mpz_class base = 2; root == 1; ++base)
    root = field.power(base, (prime - 1) / 3);
  const mpz_class other = field.square(root);
  return {std::min(root, other), std::max(root, other)};
}

/// The Eisenstein integer i + j w, where w^2 + w + 1 = 0.
struct Eisenstein {
  mpz_class i;
  mpz_class j;

  mpz_class norm() const { return i * i - i * j + j * j; }
};

/// By Lagrange's reduction.
Eisenstein shortestIn(Eisenstein longer, Eisenstein shorter) {
  do {
    const mpz_class twiceProduct = Eisenstein{longer.i + shorter.i, longer.j + shorter.j}.norm() -
                                   longer.norm() - shorter.norm();
    const mpz_class nearest =
        algebra::floorDivide<mpz_class>(twiceProduct + shorter.norm(), 2 * shorter.norm());
    longer =
        std::exchange(shorter, {longer.i - nearest * shorter.i, longer.j - nearest * shorter.j});
  } while (shorter.norm() < longer.norm());
  return longer;
}

} // namespace

// The lattice is an ideal of the Eisenstein integers, so it is made of the multiples of its
// shortest member, whose norm is the order. Of that member's six turns by 60 degrees, one is
// (a1, -b1), and the next is (a2, b2).
Endomorphism endomorphismOf(const Curve &curve, SourceRange where) {
  requireEndomorphism(curve, where);
  const mpz_class lambda = cubeRootsOfOne(curve.order).front();
  Eisenstein first = shortestIn({curve.order, 0}, {-lambda, 1});
  while (first.i <= 0 || first.j >= 0)
    first = {first.i - first.j, first.i};
  return {lambda, first.i, -first.j, first.i - first.j, first.i};
}

// Such a map keeps sums, and every point is a multiple of the generator. So what the map does to
// the generator, it does to all.
std::optional<mpz_class> cubeRootFor(const Curve &curve, const mpz_class &eigenvalue,
                                     SourceRange where) {
  requireEndomorphism(curve, where);
  const Point image = curve.multiply(eigenvalue, curve.generator);
  for (const mpz_class &beta : cubeRootsOfOne(curve.field.modulus()))
    if (image == Point{curve.field.multiply(beta, curve.generator.x), curve.generator.y})
      return beta;
  return std::nullopt;
}

} // namespace atomc::curves
