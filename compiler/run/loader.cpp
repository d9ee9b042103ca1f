#include "run/loader.h"

#include "run/simulated.h"

namespace atomc::run {

void Loader::checkTools(const target::Target &target) {
  const Compiler compiler(target);
  if (target.microcontroller)
    findSimulator(target);
}

std::unique_ptr<Executable> Loader::load(const emit::Package &package) {
  if (package.settings.target->microcontroller)
    return std::make_unique<SimulatedProgram>(package, flags_);
  if (!native_)
    native_.emplace(flags_);
  return native_->load(package);
}

} // namespace atomc::run
