#include "arithmetic/points/pairing.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::arithmetic {

bool ProvedFormulas::allProved() const {
  return llvm::all_of(
      proofs, [](const auto &entry) { return entry.second.verdict == formulas::Verdict::Proved; });
}

mpz_class Pairing::pack(const curves::Point &point) const {
  return (point.x << 8 * curve.field.bytes()) + point.y;
}

curves::Point Pairing::unpack(const mpz_class &number) const {
  const mpz_class x = number >> 8 * curve.field.bytes();
  return {x, number - (x << 8 * curve.field.bytes())};
}

} // namespace atomc::arithmetic
