#include "lower/options.h"

namespace atomc::lower {

Machine machineOf(const target::Target &target) {
  // Portable code assumes no more than an 8-bit chip offers.
  if (target.portable || target.limbBits < 32)
    return {};
  return {.wordBits = 32,
          .registerBits = target.limbBits,
          .multiplyBits = target.limbBits,
          .barrelShifter = true};
}

} // namespace atomc::lower
