// The random numbers of Scalars.

#include "lower/scalars.h"
#include "support/number.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/SHA256.h>

namespace atomc::lower {

Scalar Scalars::randomBits(unsigned bits) {
  return load(randomness_.drawBytes((bits + 7) / 8), bits);
}

/// runtime/include/random.h says how the cascade works.
Scalar Scalars::hedgedBits(unsigned bits, const Hedge &hedge) {
  constexpr unsigned keyWords = 8;
  constexpr unsigned inputWords = 4;
  mpz_class label;
  const auto hash = llvm::SHA256::hash(llvm::arrayRefFromStringRef(hedge.label));
  mpz_import(label.get_mpz_t(), std::size_t{4} * inputWords, 1, 1, 1, 0, hash.data());

  const Argument chain =
      pointerTo({builder_.add({.name = "hedge", .bits = 32, .count = keyWords + inputWords})});
  const auto absorb = [&](const Scalar &given, unsigned width) {
    const Scalar value = withoutBias(given);
    builder_.callRuntime("scalar_hedge_absorb",
                         {chain, pointerTo({*value.object}),
                          sizeArgument((value.range.bits() + 31) / 32), sizeArgument(width)});
  };
  const ObjectId fresh = randomness_.drawBytes(4 * keyWords);
  builder_.callRuntime("scalar_hedge_open",
                       {chain, pointerTo({fresh}),
                        pointerTo({addConstantBytes(integers_, cells_, label, 4 * inputWords)})});
  for (const Scalar &key : hedge.keys)
    absorb(key, keyWords);
  for (const Scalar &other : hedge.others)
    absorb(other, inputWords);

  const Scalar stream = allocate(eval::ScalarRange::ofBits(bits));
  builder_.callRuntime("scalar_hedge_squeeze",
                       {pointerTo({*stream.object}), sizeArgument(stream.size()), chain});
  return keepBits(stream, 0, bits);
}

Scalar Scalars::random(const Scalar &given, const std::optional<Hedge> &hedge) {
  const Scalar bound = withoutBias(given);
  const mpz_class &most = bound.range.high;
  if (most <= 1)
    return constant(0);
  const auto draw = [&](unsigned bits) {
    return hedge ? hedgedBits(bits, *hedge) : randomBits(bits);
  };
  if (bound.range.isSingle() && mpz_popcount(most.get_mpz_t()) == 1)
    return draw(bitLength(most) - 1);
  const unsigned bits = bitLength(most) + spareRandomBits;
  if (bound.knownValues().empty())
    return apply(ir::Op::Modulo, draw(bits), bound);
  // The part of a product that lies above the draw is as near to uniform, and takes no division.
  return shiftRight(applyToLimbs(ir::Op::Multiply, draw(bits), bound), bits, {0, most - 1});
}

} // namespace atomc::lower
