#pragma once

#include "check/correct/correct.h"
#include "emit/package.h"

/// The proof that the machine code for a microcontroller computes what its schedule does.
namespace atomc::driver {

audit::exact::Specification specificationOf(const ir::Schedule &schedule,
                                            const emit::Package &package);

/// Proves a linked image, and shows its progress on a terminal. Without `schedule`, that of the
/// specification is read from its text. An image with a stand-in for its back end computes nothing,
/// so no run of it refutes the code.
audit::exact::Correctness proveImage(const std::string &path, const target::Target &target,
                                     const audit::exact::Specification &specification,
                                     const ir::Schedule *schedule, bool hasStandIn,
                                     double timeoutSeconds);

} // namespace atomc::driver
