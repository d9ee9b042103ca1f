#include "run/simulator/server.h"
#include "targets/isa/avr/simulator/machine.h"

namespace {

using namespace atomc::simulator;

std::unique_ptr<Machine> makeMachine(const std::vector<std::string> &options) {
  for (const std::string &option : options)
    if (option != "--external-ram")
      throw Fault("there is no option '" + option + "'; the only one is --external-ram");
  return std::make_unique<avr::AvrMachine>(/*externalRam=*/!options.empty());
}

} // namespace

int main(int argc, char **argv) {
  return serve(argc, argv, makeMachine);
}
