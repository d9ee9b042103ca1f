#pragma once

#include "arithmetic/amns/quotient_ring.h"

#include <string>

/// Bajard, Imbert and Plantard's adapted modular number system. A residue modulo p is the value at
/// gamma of a polynomial with n small coefficients, where gamma^n = lambda.
namespace atomc::amns {

constexpr unsigned maxCoefficients = 96;
constexpr int maxLambda = 1 << 15;
/// A masked product multiplies by X^s for s up to this.
constexpr unsigned maxShift = 7;

/// What a parameter file holds.
struct Parameters {
  mpz_class prime;
  /// w: 32, 64 or 128. phi is 2^w.
  unsigned coefficientBits = 0;
  QuotientRing ring;
  mpz_class gamma;
  /// Every coefficient of a reduced element is below this in absolute value.
  mpz_class rho;
  /// The short polynomial M, which is zero at gamma.
  Polynomial zero;
  /// Whether the Barrett-like reduction must work too. The Montgomery-like one always does.
  bool barrett = false;
};

/// The constants of Plantard's Barrett-like reduction, with rounding to nearest:
/// Q = round(round(C / 2^firstShift) * V / 2^secondShift), and R = C + Q * M.
struct BarrettConstants {
  unsigned firstShift = 0;
  unsigned secondShift = 0;
  /// About -2^(firstShift + secondShift) / M.
  Polynomial v;
};

/// Parameters that have passed every check, and what follows from them.
struct System : Parameters {
  /// M' = -1/M modulo phi.
  Polynomial negatedInverse;
  BarrettConstants barrettConstants;
  /// Operands with coefficients up to i * rho and j * rho can be multiplied if i * j is at most
  /// this. It is at least 2.
  unsigned headroom = 0;

  /// The same for a masked product, whose shift takes up some of it; 0 if there is none.
  unsigned maskedHeadroom() const;
  /// A reduced element with this value.
  Polynomial represent(const mpz_class &value) const;
};

/// The value at x modulo the prime.
mpz_class evaluate(const Polynomial &a, const mpz_class &x, const mpz_class &prime);

bool isOddPrime(const mpz_class &number);
/// Throws Error unless it is an odd prime.
void requireOddPrime(const mpz_class &number);

/// Checks everything in exact arithmetic. Throws Error, with `context` and then the first thing
/// that is wrong.
System checkSystem(const Parameters &parameters, const std::string &context);

/// The system with the rho that leaves the most headroom, if any leaves enough to multiply in.
std::optional<System> withBestRho(const Parameters &parameters);

} // namespace atomc::amns
