#pragma once

#include "check/correct/algebra/prover.h"

namespace atomc::audit::exact {

/// What is known of the factors that numbers have in common with the odd n, and of their inverses.
///
/// It knows no GCD, only when two are equal: neither a multiple of n nor a factor that is a unit
/// changes one.
class Divisors {
public:
  explicit Divisors(Equations &equations) : equations_(equations) {}

  void assumeUnit(unsigned atom) { units_.insert(atom); }

  Polynomial gcdOf(const Dyadic &number) { return classOf(split(number).core).gcd; }
  /// n over a GCD that this has given. Nothing for any other number.
  std::optional<Polynomial> cofactorOf(const Polynomial &divisor, Prover &prover) const;
  /// A bit.
  Polynomial isUnit(const Dyadic &number) { return classOf(split(number).core).isUnit; }

  /// A new name for a number that is the inverse of this one, if there is any.
  Polynomial assumeInverse(const Dyadic &number);
  /// Such a number, from one that was assumed.
  std::optional<Dyadic> findInverse(const Dyadic &number);

private:
  /// A residue as a product, whose second factor is a unit.
  struct Split {
    Polynomial core;
    Dyadic unit;
  };

  /// The numbers that have one core.
  struct Class {
    Polynomial core, gcd, cofactor, isUnit;
    std::optional<Dyadic> inverseOfCore;
  };

  Split split(const Dyadic &number);
  Class &classOf(const Polynomial &core);

  Equations &equations_;
  std::set<unsigned> units_;
  std::deque<Class> classes_;
};

} // namespace atomc::audit::exact
