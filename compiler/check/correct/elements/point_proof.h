#pragma once

#include "check/correct/elements/curve_model.h"
#include "check/correct/elements/function_field.h"
#include "check/correct/routine_proof.h"

namespace atomc::audit::exact {

/// Proves the functions of a curve against its affine addition law, for every point and every form
/// of it. It knows nothing of the formulas, nor of the guards around them.
class PointProver {
public:
  /// Throws GaveUp unless the vocabulary describes a curve.
  explicit PointProver(const Vocabulary &vocabulary);

  /// Gives the contracts that the proof rests on. Throws GaveUp.
  std::set<Use> prove(ExactDomain &core, Oracle &oracle, const Use &use, const StandIns &standIns);

private:
  const CurveModel curve_;
  FunctionField functions_;
};

} // namespace atomc::audit::exact
