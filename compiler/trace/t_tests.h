#pragma once

#include "support/progress.h"
#include "trace/experiment.h"
#include "trace/fixed_random.h"

namespace atomc::trace {

struct TTests {
  /// Why there are none, if so.
  std::string notRun;
  /// With known inputs that vary, and for an operation also with one known input for all traces.
  ByModel<TTest> varying;
  std::optional<ByModel<TTest>> fixedInput;
  /// Whether the calls ran in lockstep. If not, nothing is set apart.
  bool inLockstep = false;
};

/// Compares Experiment::traces calls that have the secret of `fixed` with `others` that have random
/// secrets. Both groups get the same known inputs. Throws Error if a call fails.
TTests runTTests(Device &device, const Experiment &experiment, const Inputs &fixed,
                 std::size_t others, Progress &progress);

} // namespace atomc::trace
