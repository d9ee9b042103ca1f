#pragma once

#include "targets/isa/instruction_set.h"

namespace atomc::target::avr {

KernelSet generateKernels(const KernelRequest &request);
KernelSet generateBinaryKernels(const KernelRequest &request);
std::string generateStackWipe(const std::string &symbol, unsigned bytes);

} // namespace atomc::target::avr
