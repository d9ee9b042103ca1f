#include "targets/chips/portable.h"

namespace atomc::target {

Target portableTarget() {
  // The chip is not known, so these are a Cortex-M's. The 32 registers of a RISC-V fit too.
  return {.name = "portable",
          .limbBits = 32,
          .interruptBytes = 256,
          .cached = Cached::Flash,
          .portable = true};
}

} // namespace atomc::target
