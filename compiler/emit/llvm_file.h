#pragma once

#include "targets/chips/target.h"

namespace atomc::emit {

/// The object that `llc -mcpu=...` makes of a file of LLVM IR for a microcontroller. Throws Error
/// if the file is not valid.
std::string compileLlvmFile(const std::string &path, const target::Target &target);

} // namespace atomc::emit
