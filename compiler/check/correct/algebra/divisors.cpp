#include "check/correct/algebra/divisors.h"

#include "support/deadline.h"

namespace atomc::audit::exact {

Divisors::Split Divisors::split(const Dyadic &number) {
  if (!equations_.modulus)
    throw GaveUp("no odd modulus is known");
  const Dyadic residue = rewrite(equations_, number, {Rewriting::Modulo::N}).value();
  if (residue.numerator.terms().size() != 1)
    return {residue.numerator, {Polynomial(1), residue.shift}};
  const auto &[monomial, coefficient] = residue.numerator.terms()[0];
  const unsigned twos = mpz_scan1(coefficient.get_mpz_t(), 0);
  Polynomial::Term core{{}, coefficient >> twos}, unit{{}, twoTo(twos)};
  for (const Polynomial::Power power : monomial)
    (units_.contains(power.variable) ? unit : core).monomial.push_back(power);
  return {Polynomial(core), {Polynomial(unit), residue.shift}};
}

Divisors::Class &Divisors::classOf(const Polynomial &core) {
  if (const auto known = std::ranges::find(classes_, core, &Class::core); known != classes_.end())
    return *known;
  const Polynomial &modulus = equations_.modulus.value();
  Samples samples = equations_.samplesOf(core);
  const Samples moduli = equations_.samplesOf(modulus);
  Samples cofactors;
  for (unsigned run = 0; run < sampleCount; ++run) {
    samples[run] = std::max<mpz_class>(gcd(samples[run], moduli[run]), 1);
    cofactors[run] = moduli[run] / samples[run];
  }
  const Interval range{1, equations_.rangeOf(modulus).high};
  const Polynomial common = equations_.unknown(range, samples);
  const Polynomial cofactor = equations_.unknown(range, cofactors);
  return classes_.emplace_back(
      Class{core, common, cofactor,
            equations_.atLeastZero(Polynomial(1) - common, Interval::of(1) - range)});
}

std::optional<Polynomial> Divisors::cofactorOf(const Polynomial &divisor, Prover &prover) const {
  for (const Class &each : classes_)
    if (prover.isZero(divisor - each.gcd))
      return each.cofactor;
  return std::nullopt;
}

Polynomial Divisors::assumeInverse(const Dyadic &number) {
  const auto [core, unit] = split(number);
  const Polynomial &modulus = equations_.modulus.value();
  Samples samples = equations_.samplesOf(number.numerator);
  const Samples moduli = equations_.samplesOf(modulus);
  for (unsigned run = 0; run < sampleCount; ++run)
    if (mpz_class &sample = samples[run];
        moduli[run] > 0 &&
        mpz_invert(sample.get_mpz_t(), sample.get_mpz_t(), moduli[run].get_mpz_t()) != 0)
      sample <<= number.shift;
  Polynomial inverse = equations_.unknown({0, equations_.rangeOf(modulus).high}, samples);
  classOf(core).inverseOfCore = {inverse * unit.numerator, unit.shift};
  return inverse;
}

std::optional<Dyadic> Divisors::findInverse(const Dyadic &number) {
  const auto [core, unit] = split(number);
  const std::optional<Dyadic> &inverse = classOf(core).inverseOfCore;
  const std::optional<mpz_class> twos = constantOf(unit.numerator);
  if (!inverse || !twos)
    return std::nullopt;
  return Dyadic{inverse->numerator * twoTo(unit.shift), inverse->shift + bitLength(*twos) - 1};
}

} // namespace atomc::audit::exact
