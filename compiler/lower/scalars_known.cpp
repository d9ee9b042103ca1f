// What Scalars does more cheaply where an operand is known when the code is compiled.

#include "lower/scalars.h"
#include "support/number.h"
#include "support/prime.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace atomc::lower {
namespace {

unsigned twosIn(const mpz_class &positive) {
  return mpz_scan1(positive.get_mpz_t(), 0);
}

mpz_class oddPartOf(const mpz_class &positive) {
  return positive >> twosIn(positive);
}

/// The number below the modulus that is 1 modulo its odd part, and 0 modulo its power of two.
mpz_class oddIdempotentOf(const mpz_class &modulus) {
  const mpz_class power = mpz_class(1) << twosIn(modulus);
  mpz_class inverse;
  mpz_invert(inverse.get_mpz_t(), power.get_mpz_t(), oddPartOf(modulus).get_mpz_t());
  return power * inverse;
}

} // namespace

std::vector<mpz_class> Scalar::knownValues() const {
  if (alternatives)
    return {alternatives->ifTrue, alternatives->ifFalse};
  return range.isSingle() ? std::vector<mpz_class>{range.low - bias} : std::vector<mpz_class>();
}

Scalar Scalars::either(const Integer &condition, const mpz_class &ifTrue,
                       const mpz_class &ifFalse) {
  const Scalar first = constant(ifTrue);
  Scalar chosen = select(condition, first, constant(ifFalse));
  chosen.alternatives = {condition, ifTrue, ifFalse};
  return chosen;
}

Scalar Scalars::derive(const Scalar &known,
                       llvm::function_ref<mpz_class(const mpz_class &)> function) {
  const std::vector<mpz_class> values = known.knownValues();
  return known.alternatives
             ? either(known.alternatives->condition, function(values[0]), function(values[1]))
             : constant(function(values[0]));
}

Scalar Scalars::keepBits(const Scalar &value, unsigned low, unsigned high) {
  Scalar kept = allocate(eval::ScalarRange::ofBits(high));
  builder_.callRuntime("scalar_mask", {pointerTo({*kept.object}), sizeArgument(kept.size()),
                                       pointerTo({*value.object}), sizeArgument(value.size()),
                                       sizeArgument(low / 8), sizeArgument(low % 8),
                                       sizeArgument(high / 8), sizeArgument(high % 8)});
  return kept;
}

Scalar Scalars::withoutLowBits(const Scalar &natural, unsigned count) {
  const Scalar value = withoutBias(natural);
  return keepBits(value, count, value.range.length());
}

/// Granlund and Montgomery's division. For a below 2^j, m below 2^l and s at least j + l, the
/// reciprocal 2^s / m is rounded up by less than 1. That adds less than 1 / m to a / m, and so
/// leaves its whole part as it is. No step depends on a condition.
Scalar Scalars::divideByKnown(ir::Op op, const Scalar &natural, const Scalar &divisor) {
  const unsigned shift = llvm::alignTo(natural.range.length() + divisor.range.length(), 64);
  const Scalar reciprocal = derive(divisor, [&](const mpz_class &value) -> mpz_class {
    return ((mpz_class(1) << shift) + value - 1) / value;
  });
  Scalar quotient = shiftRight(applyToLimbs(ir::Op::Multiply, natural, reciprocal), shift,
                               eval::applyToRanges(ir::Op::Divide, natural.range, divisor.range));
  if (op == ir::Op::Divide)
    return quotient;
  // The difference is exact in the limbs that the remainder has.
  const Scalar multiple = applyToLimbs(ir::Op::Multiply, quotient, divisor);
  Scalar remainder = copy(natural, eval::applyToRanges(op, natural.range, divisor.range));
  add(remainder, multiple, maskConstant(true), true);
  return remainder;
}

bool Scalars::hasOnlyUnitsBelow(unsigned bits, const Scalar &modulus) {
  const std::vector<mpz_class> values = modulus.knownValues();
  return bits > 1 && !values.empty() && std::ranges::all_of(values, [&](const mpz_class &value) {
           return value > 0 && bitLength(oddPartOf(value)) > bits &&
                  passesAsPrime(oddPartOf(value));
         });
}

/// The inverses modulo the prime and the power of two are joined by the Chinese remainder theorem.
/// With codes the GCD gets the unit times a random residue, which is uniform whatever the unit is.
Scalar Scalars::inverseModuloKnown(const Scalar &unit, const Scalar &modulus) {
  using ir::Op::Add, ir::Op::Modulo, ir::Op::Multiply;
  const Scalar prime = derive(modulus, oddPartOf);
  Scalar inverse;
  if (builder_.machine().usesCodes()) {
    const Scalar below =
        random(derive(modulus, [](const mpz_class &n) -> mpz_class { return oddPartOf(n) - 1; }));
    const Scalar factor = apply(Add, below, constant(1));
    const Scalar hidden = apply(Modulo, apply(Multiply, unit, factor), prime);
    inverse = apply(Modulo, apply(Multiply, inverseOfOther({prime, hidden}), factor), prime);
  } else {
    inverse = inverseOfOther({prime, unit});
    inverse.range = {0, prime.range.high};
  }
  const unsigned twos = std::ranges::max(llvm::map_to_vector(modulus.knownValues(), twosIn));
  if (twos == 0)
    return inverse;

  // An odd number is its own inverse modulo 8, and each of Newton's steps doubles the bits.
  Scalar low = unit;
  for (unsigned bits = 3; bits < twos; bits *= 2) {
    const Scalar negated =
        apply(Multiply, apply(Multiply, unit, low), constant((mpz_class(1) << twos) - 1));
    low = keepBits(apply(Multiply, low, apply(Add, negated, constant(2))), 0,
                   llvm::alignTo(twos, 64));
  }
  const Scalar ofPrime = apply(Multiply, inverse, derive(modulus, oddIdempotentOf));
  const Scalar ofTwos = apply(Multiply, low, derive(modulus, [](const mpz_class &n) -> mpz_class {
                                return n + 1 - oddIdempotentOf(n);
                              }));
  return apply(Modulo, apply(Add, ofPrime, ofTwos), modulus);
}

} // namespace atomc::lower
