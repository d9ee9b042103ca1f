#include "curves/pairing.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::curves {

bool ProvedFormulas::allProved() const {
  return llvm::all_of(
      proofs, [](const auto &entry) { return entry.second.verdict == formulas::Verdict::Proved; });
}

mpz_class Pairing::pack(const arith::Point &point) const {
  return (point.x << 8 * curve.field.bytes()) + point.y;
}

arith::Point Pairing::unpack(const mpz_class &number) const {
  const mpz_class x = number >> 8 * curve.field.bytes();
  return {x, number - (x << 8 * curve.field.bytes())};
}

} // namespace atomc::curves
