#pragma once

#include "run/simulator/machine.h"

#include <memory>

namespace atomc::simulator {

/// Makes the machine, with or without `--external-ram`, or throws a Fault.
using MachineFactory = std::unique_ptr<Machine> (*)(bool externalRam);

/// The `main` of a simulator, run as `PROGRAM [OPTION...] IMAGE`. It answers the requests on
/// standard input until that ends, and returns the exit status.
int serve(int argc, char **argv, MachineFactory makeMachine);

} // namespace atomc::simulator
