#pragma once

#include "emit/layout.h"

namespace atomc::emit {

/// The program as C99, which includes NAME.h and the runtime's header. Its frames are bounds that
/// leave room for a compiler that does not optimize.
Driver emitC(const lower::Program &program, const Layout &layout, const std::string &name,
             const std::string &runtimeHeader);

/// The C file that defines the program's `declassify` and `locate`.
std::string emitHelpers(const lower::Program &program);

} // namespace atomc::emit
