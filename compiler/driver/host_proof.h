#pragma once

#include "check/audit.h"
#include "emit/package.h"

#include <filesystem>

/// The proof of the kernels for x86-64. The C around them is built by the user, and only tested.
namespace atomc::driver {

inline bool hasHostKernels(const target::Target &target) {
  return target.isa().family == target::Family::X86;
}

audit::exact::Specification kernelSpecificationOf(const ir::Schedule &schedule,
                                                  const emit::Package &package);

/// Assembles NAME_kernels.S of that folder, and proves it. Throws Error if it cannot be assembled.
audit::Report proveHostKernels(const std::filesystem::path &folder, const target::Target &target,
                               const audit::exact::Specification &specification,
                               double timeoutSeconds);

} // namespace atomc::driver
