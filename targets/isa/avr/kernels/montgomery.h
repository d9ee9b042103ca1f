#pragma once

#include "targets/isa/avr/kernels/sparse.h"

#include <optional>

namespace atomc::target::avr {

/// The size that the fast kernels work at: a leaf, doubled at least once.
struct FastLayout {
  unsigned leafBytes = 0;
  unsigned bytes = 0;
};

/// The smallest that holds so many bytes, or nothing for a size that the fast kernels do not serve.
std::optional<FastLayout> fastLayout(unsigned bytes);

/// Writes Montgomery's product for speed. It takes the arguments of `mul`, and reads all of -1/n.
/// With `withSquare`, the T flag tells it whether the operands are the same. `sparse` may supply
/// the reduction.
Function writeFastProduct(Assembly &out, FastLayout layout, bool withSquare,
                          std::optional<SparseKernels> &sparse);

} // namespace atomc::target::avr
