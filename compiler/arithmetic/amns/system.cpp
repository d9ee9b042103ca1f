#include "arithmetic/amns/system.h"

#include "support/diagnostic.h"
#include "support/limits.h"
#include "support/number.h"
#include "support/prime.h"

#include <algorithm>

namespace atomc::amns {
namespace {

/// A sum of two elements must be fit to multiply by a constant.
constexpr unsigned minHeadroom = 2;
/// No schedule gains from more.
constexpr unsigned maxHeadroom = 256;
/// Conversion adds a byte to a coefficient.
constexpr unsigned minRho = 256;

mpz_class powerOfTwo(unsigned bits) {
  return mpz_class(1) << bits;
}

/// The worst cases of a multiplication, as functions of rho and the headroom.
class Bounds {
public:
  explicit Bounds(const Parameters &parameters)
      : parameters_(parameters), ring_(parameters.ring), word_(parameters.coefficientBits),
        gain_(ring_.gain(parameters.zero)), wrap_(std::max(std::abs(ring_.lambda), 2)) {
    if (parameters.barrett)
      reciprocal_ = ring_.reciprocal(parameters.zero, precision());
  }

  const mpz_class &gain() const { return gain_; }

  /// The most for which nothing overflows and the result is reduced, or 0.
  unsigned headroom(const mpz_class &rho) {
    unsigned holds = 0;
    for (unsigned step = maxHeadroom; step > 0 && holds < maxHeadroom; step /= 2)
      if (montgomeryHolds(rho, holds + step) &&
          (!parameters_.barrett || barrettFor(rho, holds + step)))
        holds += step;
    return holds;
  }

  /// With e = M * V + 2^b and rounding errors d1, d2 of at most 1/2 in each coefficient,
  /// R = (C + 2^a * d1) * e / 2^b - 2^a * d1 + d2 * M. The runtime needs U * V and Q only modulo
  /// 2^2w and 2^w, since the second shift is at most w and R fits a word.
  std::optional<BarrettConstants> barrettFor(const mpz_class &rho, unsigned headroom) {
    const mpz_class product = largestProduct(rho, headroom);
    unsigned a = std::max(bitLength(product), word_) - word_ + 1;
    while (!fits(roundedShift(product, a), word_))
      ++a;
    // The most precise V whose multiple by lambda fits a word.
    const unsigned excess = bitLength(wrap_ * largestCoefficient(reciprocal_)) + 2;
    if (precision() + word_ <= a + excess)
      return std::nullopt;
    const unsigned b = std::min(a + word_, precision() + word_ - excess);
    scaleReciprocal(b);

    const mpz_class roundingOfU = powerOfTwo(a - 1);
    const mpz_class twiceScaledResult =
        2 * (product + roundingOfU) * errorGain_ + ((2 * roundingOfU + gain_) << b);
    if (!fits(wrap_ * largestCoefficient(v_), word_) || !fits(product + roundingOfU, 2 * word_) ||
        twiceScaledResult >= rho << (b + 1))
      return std::nullopt;
    return BarrettConstants{a, b - a, v_};
  }

private:
  static bool fits(const mpz_class &magnitude, unsigned bits) {
    return bitLength(magnitude) < bits;
  }
  unsigned precision() const { return 3 * word_; }

  /// Of a coefficient of C = A * B mod E, and of each partial sum.
  mpz_class largestProduct(const mpz_class &rho, unsigned headroom) const {
    return ring_.gain(Polynomial(ring_.n, rho)) * rho * headroom;
  }

  /// Q is signed, so Q * M is at most phi / 2 times the gain of M. An operand is stored times
  /// lambda, and doubled for a square or a comparison.
  bool montgomeryHolds(const mpz_class &rho, unsigned headroom) const {
    const mpz_class sum = largestProduct(rho, headroom) + (gain_ << (word_ - 1));
    return fits(wrap_ * headroom * rho, word_) && fits(gain_, word_) && fits(sum, 2 * word_) &&
           sum < rho << word_;
  }

  void scaleReciprocal(unsigned bits) {
    if (bits == scale_)
      return;
    scale_ = bits;
    v_.clear();
    for (const mpz_class &coefficient : reciprocal_)
      v_.emplace_back(-roundedShift(coefficient, precision() - bits));
    Polynomial error = ring_.multiply(parameters_.zero, v_);
    error[0] += powerOfTwo(bits);
    errorGain_ = ring_.gain(error);
  }

  const Parameters &parameters_;
  const QuotientRing &ring_;
  unsigned word_;
  mpz_class gain_;
  int wrap_;
  Polynomial reciprocal_;
  /// V for the last scale that was asked for, and the gain of its error.
  unsigned scale_ = 0;
  Polynomial v_;
  mpz_class errorGain_;
};

System completeSystem(const Parameters &parameters, Bounds &bounds, unsigned headroom) {
  System system{parameters};
  system.negatedInverse =
      parameters.ring.negatedInverse(parameters.zero, parameters.coefficientBits).value();
  system.headroom = headroom;
  if (parameters.barrett)
    system.barrettConstants = bounds.barrettFor(parameters.rho, headroom).value();
  return system;
}

/// Whatever is wrong apart from the bounds.
const char *findFlaw(const Parameters &parameters) {
  const auto &[prime, word, ring, gamma, rho, zero, barrett] = parameters;
  if (word != 32 && word != 64 && word != 128)
    return "a coefficient must have 32, 64 or 128 bits";
  if (ring.n == 0 || ring.n > maxCoefficients || zero.size() != ring.n)
    return "M does not have n coefficients, or there are too many";
  if (ring.lambda == 0 || std::abs(ring.lambda) > maxLambda)
    return "lambda is zero or too large";
  if (rho < minRho || bitLength(rho) >= word || bitLength(largestCoefficient(zero)) >= word)
    return "rho or a coefficient of M is out of range";
  if (bitLength(prime) > std::min<unsigned>(ring.n * word, limits::modulusBits))
    return "the prime is too large";
  if (!isOddPrime(prime))
    return "the modulus is not an odd prime";
  Polynomial e = ring.constant(-ring.lambda);
  e.emplace_back(1);
  if (gamma <= 0 || gamma >= prime || evaluate(e, gamma, prime) != 0)
    return "gamma ** n is not lambda modulo the prime";
  if (evaluate(zero, gamma, prime) != 0)
    return "M is not zero at gamma";
  return ring.isInvertibleModuloTwo(zero) ? nullptr : "M has no inverse modulo 2";
}

} // namespace

mpz_class evaluate(const Polynomial &a, const mpz_class &x, const mpz_class &prime) {
  mpz_class value;
  for (std::size_t i = a.size(); i-- > 0;) {
    value = value * x + a[i];
    mpz_mod(value.get_mpz_t(), value.get_mpz_t(), prime.get_mpz_t());
  }
  return value;
}

unsigned System::maskedHeadroom() const {
  return barrett && ring.lambda == 2 ? headroom >> (maxShift + ring.n - 1) / ring.n : 0;
}

/// Each Montgomery-like reduction divides the value by phi, and shortens the coefficients by as
/// much until they are reduced.
Polynomial System::represent(const mpz_class &value) const {
  const unsigned steps = bitLength(prime) / coefficientBits + 2;
  Polynomial a = ring.constant((value << steps * coefficientBits) % prime);
  for (unsigned step = 0; step < steps; ++step) {
    Polynomial q = ring.multiply(a, negatedInverse);
    for (mpz_class &coefficient : q)
      coefficient = signedResidue(coefficient, coefficientBits);
    const Polynomial multiple = ring.multiply(q, zero);
    for (unsigned i = 0; i < ring.n; ++i)
      a[i] = (a[i] + multiple[i]) >> coefficientBits;
  }
  return a;
}

bool isOddPrime(const mpz_class &number) {
  return number > 2 && passesAsPrime(number);
}

void requireOddPrime(const mpz_class &number) {
  if (isOddPrime(number))
    return;
  std::string why = "it fails a primality test";
  if (number < 2)
    why = "it is below 2";
  else if (number == 2)
    why = "it is even";
  for (unsigned factor = 2; factor < 1000 && factor < number; ++factor)
    if (number % factor == 0) {
      why = "it is a multiple of " + std::to_string(factor);
      break;
    }
  throw Error("the modulus is not " + std::string(number == 2 ? "an odd " : "") + "prime: " + why,
              "an AMNS needs an odd prime; --arith montgomery and barrett take any odd modulus");
}

System checkSystem(const Parameters &parameters, const std::string &context) {
  const std::string hint = "'atomc amns' writes a right one";
  if (const char *flaw = findFlaw(parameters))
    throw Error(context + flaw, hint);
  Bounds bounds(parameters);
  const unsigned headroom = bounds.headroom(parameters.rho);
  if (headroom < minHeadroom)
    throw Error(context + "a product could overflow, or leave a coefficient above rho", hint);
  return completeSystem(parameters, bounds, headroom);
}

std::optional<System> withBestRho(const Parameters &parameters) {
  Bounds bounds(parameters);
  Parameters best = parameters;
  unsigned most = 0;
  // From half the gain, which rounding Q alone can reach, in steps of an eighth of an octave.
  const unsigned lowest = bitLength(std::max<mpz_class>(bounds.gain() / 2, minRho)) - 4;
  for (unsigned shift = lowest; shift < lowest + 4; ++shift)
    for (unsigned eighths = 8; eighths < 16; ++eighths) {
      const mpz_class rho = mpz_class(eighths) << shift;
      if (const unsigned headroom = bounds.headroom(rho); headroom > most) {
        most = headroom;
        best.rho = rho;
      }
    }
  if (most < minHeadroom)
    return std::nullopt;
  return completeSystem(best, bounds, most);
}

} // namespace atomc::amns
