#pragma once

#include "cli/command.h"

/// The examples of `--help`, and the man page, which is made of the same texts.
namespace atomc::cli {

constexpr const char *overview =
    "proves exponentiation schedules and compiles them to constant-flow code";

/// What follows the options in the help of a command. For any other word, that of `atomc --help`.
std::string helpEpilogue(llvm::StringRef command);

} // namespace atomc::cli
