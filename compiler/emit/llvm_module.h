#pragma once

#include "emit/layout.h"

#include <functional>

namespace llvm {
class Module;
} // namespace llvm

namespace atomc::emit {

/// Turns a comment into the text of an inline assembly statement.
using CommentMarker = std::function<std::string(const std::string &comment)>;

/// Defines the program's functions in a module that has its data layout. Comments are dropped if
/// there is no marker.
void buildModule(llvm::Module &module, const lower::Program &program, const Layout &layout,
                 const CommentMarker &marker);

} // namespace atomc::emit
