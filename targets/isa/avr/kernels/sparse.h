#pragma once

#include "targets/isa/avr/kernels/procedure.h"
#include "targets/isa/sparse_modulus.h"

namespace atomc::target::avr {

/// The modulus of the request, if code for it alone is faster.
std::optional<SparseModulus> sparseModulusFor(const KernelRequest &request, unsigned bytes);

/// Unrolled code for one modulus that has few signed bytes.
class SparseKernels {
public:
  SparseKernels(Assembly &out, const SparseModulus &n) : out_(out), n_(n), bytes_(n.limbs) {}

  /// Z = Y / R mod n, for a product Y of twice the length, which is lost.
  Routine reduction();
  /// `add`, `sub` or `half`.
  Function write(Kernel kernel);

private:
  const Function &masked(bool subtract);
  const Function &reduceOnce();
  void combineOperands(const char *first, const char *others);
  Function half();

  Assembly &out_;
  const SparseModulus &n_;
  const int bytes_;
  std::optional<Function> addMasked_, subtractMasked_, reduceOnce_;
};

} // namespace atomc::target::avr
