// What Scalars does with a key that is not blinded yet. A sum, a difference or a product of one of
// its limbs would show that limb in the mean of many traces, so only kernels touch them.

#include "lower/scalars.h"

namespace atomc::lower {

void Scalars::treatAsKey(const Scalar &value) {
  if (builder_.machine().usesCodes())
    exponents_.insert(*value.object);
}

/// It is (key + m) * factor - m * factor. The mask m is longer than the key, so that the top of
/// their sum does not follow the key's.
Scalar Scalars::multiplyKey(const Scalar &key, const Scalar &factor) {
  constexpr unsigned spareMaskBits = 32;
  const auto isNatural = [](const Scalar &value) {
    return value.bias == 0 && value.range.low >= 0;
  };
  if (!builder_.machine().usesCodes() || !isNatural(key) || !isNatural(factor))
    return apply(ir::Op::Multiply, key, factor);
  const Scalar mask = randomBits(key.range.length() + spareMaskBits);
  const Scalar excess = applyToLimbs(ir::Op::Multiply, mask, factor);
  // The difference is exact in the limbs that the product has.
  Scalar product =
      copy(applyToLimbs(ir::Op::Multiply, applyToLimbs(ir::Op::Add, key, mask), factor),
           key.range * factor.range);
  add(product, excess, maskConstant(true), true);
  return product;
}

} // namespace atomc::lower
