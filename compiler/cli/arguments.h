#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <vector>

namespace atomc::cli {

/// The same command line, spelled so that no argument starts with `@`. LLVM would replace such an
/// argument with the words of that file, and so let a data file set options. The commands must
/// have been made, since it looks up which of their options take a value.
std::vector<std::string> withoutResponseFiles(llvm::ArrayRef<const char *> arguments);

} // namespace atomc::cli
