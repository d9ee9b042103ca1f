#pragma once

#include "curves/curve.h"
#include "eval/operation_run.h"
#include "verify/prover.h"

#include <optional>
#include <vector>

namespace atomc::verify::operations {

/// The values of the nodes in a run that gave a result.
using Sample = std::vector<std::optional<eval::OperationValue>>;

struct Findings {
  Attempt safe;
  /// It says nothing unless `safe` is proved.
  Attempt correct;
};

/// Takes each call to give the power. `curve` is the only one that the operation is for, or null.
/// The samples only say what is worth trying. Throws GaveUp.
Findings prove(const ir::Schedule &operation, const curves::Curve *curve,
               const std::vector<Sample> &samples, bool wantsCorrect, Prover &prover);

} // namespace atomc::verify::operations
