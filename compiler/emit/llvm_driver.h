#pragma once

#include "emit/layout.h"
#include "emit/settings.h"

namespace atomc::emit {

/// The program as LLVM IR, assembly or an object. Its frames are what LLVM laid out.
Driver emitThroughLlvm(const lower::Program &program, const Layout &layout,
                       const Settings &settings);

/// Makes LLVM's code generators available. Calling it again does nothing.
void initializeLlvm();

} // namespace atomc::emit
