#include "run/simulator/server.h"
#include "targets/isa/avr/simulator/machine.h"

int main(int argc, char **argv) {
  using namespace atomc::simulator;
  return serve(argc, argv, [](bool externalRam) -> std::unique_ptr<Machine> {
    return std::make_unique<avr::AvrMachine>(atomc::target::findTarget("avr"), externalRam);
  });
}
