#include "arithmetic/amns/roots.h"

#include <algorithm>

namespace atomc::amns {
namespace {

mpz_class powerModulo(const mpz_class &base, const mpz_class &exponent, const mpz_class &modulus) {
  mpz_class power;
  mpz_powm(power.get_mpz_t(), base.get_mpz_t(), exponent.get_mpz_t(), modulus.get_mpz_t());
  return power;
}

/// The subgroup of the units whose order is made of the prime factors of n.
struct SmoothSubgroup {
  mpz_class prime;
  mpz_class order = 1;
  /// Those of the order, each as often as it divides it.
  std::vector<unsigned> factors;
  mpz_class generator;

  SmoothSubgroup(const mpz_class &modulus, unsigned n) : prime(modulus) {
    mpz_class rest = prime - 1;
    std::vector<unsigned> distinct;
    for (unsigned factor = 2; factor <= n; ++factor) {
      if (n % factor == 0 && rest % factor == 0)
        distinct.push_back(factor);
      for (; n % factor == 0 && rest % factor == 0; rest /= factor, order *= factor)
        factors.push_back(factor);
    }
    const auto generates = [&] {
      return std::ranges::all_of(distinct, [&](unsigned factor) {
        return powerModulo(generator, order / factor, prime) != 1;
      });
    };
    unsigned candidate = 2;
    do
      generator = powerModulo(candidate++, rest, prime);
    while (!generates());
  }

  /// Pohlig and Hellman's method, a digit at a time.
  mpz_class logarithm(const mpz_class &element) const {
    mpz_class known;
    mpz_class weight = 1;
    for (const unsigned factor : factors) {
      const mpz_class rest = element * powerModulo(generator, order - known, prime);
      const mpz_class wanted = powerModulo(rest, order / weight / factor, prime);
      const mpz_class unit = powerModulo(generator, order / factor, prime);
      for (mpz_class power = 1; power != wanted; power = power * unit % prime)
        known += weight;
      weight *= factor;
    }
    return known;
  }
};

} // namespace

std::vector<mpz_class> rootsModulo(const mpz_class &prime, unsigned n, const mpz_class &value) {
  const mpz_class count = gcd(mpz_class(n), mpz_class(prime - 1));
  if (powerModulo(value, (prime - 1) / count, prime) != 1)
    return {};
  // Outside the subgroup, n has an inverse. What that leaves to correct lies inside.
  const SmoothSubgroup smooth(prime, n);
  const mpz_class rest = (prime - 1) / smooth.order;
  const mpz_class guess = powerModulo(value, powerModulo(n, -1, rest), prime);
  const mpz_class error = value * powerModulo(guess, -mpz_class(n), prime);
  const mpz_class period = smooth.order / count;
  const mpz_class correction = smooth.logarithm(error) / count * powerModulo(n / count, -1, period);

  const mpz_class unity = powerModulo(smooth.generator, period, prime);
  std::vector<mpz_class> roots{guess * powerModulo(smooth.generator, correction, prime) % prime};
  while (roots.size() < count)
    roots.emplace_back(roots.back() * unity % prime);
  std::ranges::sort(roots);
  return roots;
}

} // namespace atomc::amns
