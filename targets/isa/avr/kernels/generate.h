#pragma once

#include "targets/isa/instruction_set.h"

namespace atomc::target::avr {

KernelSet generateKernels(const KernelRequest &request);
KernelSet generateBinaryKernel(const KernelRequest &request, Kernel kernel);
std::string generateStackWipe(const std::string &symbol, unsigned bytes);

CodeGenerator codeGenerator();

} // namespace atomc::target::avr
