#pragma once

#include "targets/chips/target.h"

namespace atomc::target::avr {

KernelSet generateKernels(const KernelRequest &request);
KernelSet generateBinaryKernels(const KernelRequest &request);

} // namespace atomc::target::avr
