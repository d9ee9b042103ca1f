#pragma once

#include "targets/isa/instruction_set.h"

namespace atomc::target::avr {

/// The kernels of GF(2^m), on numbers of that many bytes.
KernelSet writeBinaryKernels(const KernelRequest &request, unsigned bytes);

} // namespace atomc::target::avr
