#pragma once

#include "targets/chips/target.h"
#include "targets/isa/thumb/simulator/machine.h"
#include "tests/support/shared_library.h"

namespace atomc::test {

enum class Core { M0, M4 };

const target::Target &targetOf(Core core);

/// Links the folder's sources into `image.elf` there. Throws if the compiler fails or warns.
simulator::Image linkImage(Core core, const ScratchFolder &folder,
                           const std::vector<std::string> &flags = {});

/// An assembly file, loaded into a simulated core.
class ThumbProgram {
public:
  ThumbProgram(Core core, const std::string &assembly);

  simulator::Outcome call(const simulator::Call &call);
  std::uint32_t flashBytes() const { return flashBytes_; }

private:
  simulator::cortex_m::CortexMachine machine_;
  simulator::Image image_;
  std::uint32_t flashBytes_ = 0;
};

} // namespace atomc::test
