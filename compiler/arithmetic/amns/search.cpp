#include "arithmetic/amns/search.h"

#include "arithmetic/amns/lattice.h"
#include "arithmetic/amns/roots.h"
#include "support/diagnostic.h"
#include "support/number.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace atomc::amns {
namespace {

/// Up to this many coefficients a lattice reduces in a moment, so every root of every small lambda
/// is tried. A prime such as 2^255 - 19 then gets an M with two terms.
constexpr unsigned smallLattice = 12;
constexpr int largestLambdaTried = 32;
/// Of each lattice.
constexpr std::size_t candidatesChecked = 12;

std::size_t termsOf(const Polynomial &a) {
  return a.size() - std::ranges::count(a, 0);
}

/// The word products of a reduction, where half of one counts 1; then what else matters.
std::tuple<std::size_t, bool, int> rankOf(const System &system) {
  constexpr unsigned ampleHeadroom = 16;
  std::size_t products = termsOf(system.negatedInverse) + 2 * termsOf(system.zero);
  if (system.barrett)
    products += 2 * termsOf(system.barrettConstants.v) + termsOf(system.zero);
  return {products, system.headroom < ampleHeadroom, -static_cast<int>(system.headroom)};
}

/// The rows, and the sums and differences of two, that have an inverse; the least gain first.
std::vector<Polynomial> shortZeros(const QuotientRing &ring, const std::vector<Polynomial> &basis) {
  std::multimap<mpz_class, Polynomial> byGain;
  for (std::size_t i = 0; i < basis.size(); ++i) {
    byGain.emplace(ring.gain(basis[i]), basis[i]);
    for (std::size_t j = 0; j < i; ++j)
      for (const int sign : {1, -1}) {
        Polynomial sum = basis[i];
        for (unsigned k = 0; k < ring.n; ++k)
          sum[k] += sign * basis[j][k];
        byGain.emplace(ring.gain(sum), sum);
      }
  }
  std::vector<Polynomial> zeros;
  for (const auto &[gain, zero] : byGain)
    if (zeros.size() < candidatesChecked && ring.isInvertibleModuloTwo(zero))
      zeros.push_back(zero);
  return zeros;
}

class Search {
public:
  explicit Search(const Requirements &wanted) : wanted_(wanted), prime_(wanted.prime) {}

  std::optional<System> withDegree(unsigned n) {
    for (const int lambda : lambdasFor(n)) {
      const QuotientRing ring{n, lambda};
      if (!wanted_.n && !mayFit(ring, 0))
        continue;
      for (const mpz_class &gamma : gammasFor(ring)) {
        foundRoot_ = true;
        tryLattice(ring, gamma);
        if (n > smallLattice)
          return best_;
      }
    }
    return best_;
  }

  [[noreturn]] void explainFailure() const {
    const std::string start = "there is no system for this prime: ";
    const std::string word = std::to_string(wanted_.coefficientBits);
    if (wanted_.gamma && !foundRoot_)
      throw Error(start + "gamma ** n is not " +
                      (fixedLambda() ? std::to_string(*fixedLambda()) : "a small number") +
                      " modulo it",
                  "leave out --gamma");
    if (wanted_.n && !foundRoot_)
      throw Error(start + (fixedLambda() ? std::to_string(*fixedLambda()) : "no small lambda") +
                      (fixedLambda() ? " has no" : " has a") + " root of degree " +
                      std::to_string(*wanted_.n) + " modulo it",
                  "leave out --n, or choose another");
    throw Error(
        start + "with " +
            (wanted_.n ? std::to_string(*wanted_.n) : "up to " + std::to_string(maxCoefficients)) +
            " coefficients of " + word + " bits, a product could overflow",
        wanted_.n                        ? "leave out --n, or raise it"
        : wanted_.coefficientBits != 128 ? "raise --coefficient-bits"
                                         : "use --arith montgomery or barrett");
  }

private:
  std::optional<int> fixedLambda() const { return wanted_.randomized ? 2 : wanted_.lambda; }

  /// 1 and -1 are left out: E then has factors, and most short zeros have no inverse.
  std::vector<int> lambdasFor(unsigned n) const {
    if (fixedLambda())
      return {*fixedLambda()};
    if (wanted_.gamma) {
      Polynomial power(n + 1);
      power[n] = 1;
      mpz_class lambda = evaluate(power, *wanted_.gamma, prime_);
      if (2 * lambda > prime_)
        lambda -= prime_;
      if (lambda == 0 || abs(lambda) > maxLambda)
        return {};
      return {static_cast<int>(lambda.get_si())};
    }
    std::vector<int> lambdas;
    for (int lambda = 2; lambda <= largestLambdaTried; ++lambda)
      lambdas.insert(lambdas.end(), {lambda, -lambda});
    return lambdas;
  }

  std::vector<mpz_class> gammasFor(const QuotientRing &ring) const {
    std::vector<mpz_class> roots = rootsModulo(prime_, ring.n, ring.lambda);
    if (wanted_.gamma)
      std::erase_if(roots, [&](const mpz_class &root) { return root != *wanted_.gamma % prime_; });
    return roots;
  }

  /// Whether the Montgomery-like bound could hold for an M of this gain, or for the best that can
  /// be hoped for. The gain is at least p^(1/n), and in a large lattice about what Gauss's
  /// heuristic gives.
  bool mayFit(const QuotientRing &ring, const mpz_class &gain) const {
    const double wrap = std::abs(ring.lambda);
    const double hope = static_cast<double>(bitLength(prime_) - 1) / ring.n +
                        (ring.n > smallLattice ? std::log2(0.2 * ring.n * wrap) : 0);
    const double room = std::max(2U, wanted_.headroom * (wanted_.randomized ? 2 : 1));
    return (gain == 0 ? hope : std::log2(gain.get_d())) +
               std::log2(2 * room * (1 + (ring.n - 1) * wrap)) <=
           wanted_.coefficientBits;
  }

  void tryLattice(const QuotientRing &ring, const mpz_class &gamma) {
    for (const Polynomial &zero : shortZeros(ring, reducedZeros(prime_, ring.n, gamma))) {
      if (!mayFit(ring, ring.gain(zero)))
        return;
      // A larger lambda has less headroom, so only fewer terms make it worth the checks.
      if (best_ && std::abs(ring.lambda) > std::abs(best_->ring.lambda) &&
          termsOf(zero) >= termsOf(best_->zero))
        continue;
      std::optional<System> system =
          withBestRho({.prime = prime_,
                       .coefficientBits = wanted_.coefficientBits,
                       .ring = ring,
                       .gamma = gamma,
                       .zero = zero,
                       .barrett = wanted_.barrett || wanted_.randomized});
      if (system &&
          (wanted_.randomized ? system->maskedHeadroom() : system->headroom) >= wanted_.headroom &&
          (!best_ || rankOf(*system) < rankOf(*best_)))
        best_ = std::move(system);
    }
  }

  const Requirements &wanted_;
  const mpz_class &prime_;
  bool foundRoot_ = false;
  std::optional<System> best_;
};

} // namespace

unsigned usualCoefficientBits(const mpz_class &prime) {
  return bitLength(prime) <= 1280 ? 64 : 128;
}

System findSystem(const Requirements &requirements) {
  requireOddPrime(requirements.prime);
  Search search(requirements);
  // With one coefficient, X is no more than a number.
  for (unsigned n = requirements.n.value_or(2); n <= requirements.n.value_or(maxCoefficients); ++n)
    if (const std::optional<System> system = search.withDegree(n))
      return checkSystem(*system, "the search went wrong: ");
  search.explainFailure();
}

} // namespace atomc::amns
