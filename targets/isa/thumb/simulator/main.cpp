#include "run/simulator/server.h"
#include "targets/isa/thumb/simulator/machine.h"

namespace {

using namespace atomc::simulator;

std::unique_ptr<Machine> makeMachine(const std::vector<std::string> &options) {
  if (options.size() > 1 || (options.size() == 1 && options[0] != "--external-ram"))
    throw Fault("the only option is --external-ram");
  return std::make_unique<cortex_m::CortexMachine>(cortex_m::Core::ATOMC_CORE, !options.empty());
}

} // namespace

int main(int argc, char **argv) {
  return serve(argc, argv, makeMachine);
}
