#pragma once

#include "targets/isa/avr/kernels/sparse.h"

#include <optional>

namespace atomc::target::avr {

/// The size that the fast kernels work at: a core, which is a leaf doubled at least once, and
/// perhaps a tail.
struct FastLayout {
  unsigned leafBytes = 0;
  unsigned coreBytes = 0;
  unsigned tailBytes = 0;

  unsigned bytes() const { return coreBytes + tailBytes; }
};

/// The fastest that holds so many bytes, or nothing for a size that the fast kernels do not serve.
std::optional<FastLayout> fastLayout(unsigned bytes);

/// Writes Montgomery's product for speed. It takes the arguments of `mul`, and reads a core of
/// -1/n. With `withSquare`, the T flag tells it whether the operands are the same. `sparse` may
/// supply the reduction.
Function writeFastProduct(Assembly &out, FastLayout layout, bool withSquare,
                          std::optional<SparseKernels> &sparse);

} // namespace atomc::target::avr
