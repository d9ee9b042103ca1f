#pragma once

#include "check/flow/domain.h"

#include <functional>

namespace atomc::audit {

/// Follows every path that the core can take from its present state, and calls `atReturn` with the
/// core at the end of each. The paths cover every run, unless the core has a finding.
void explore(FlowDomain &core, const std::function<void()> &atReturn);

/// A snapshot that covers both, which must be at the same place.
Snapshot joinSnapshots(FlowDomain &core, Snapshot a, const Snapshot &b);

} // namespace atomc::audit
