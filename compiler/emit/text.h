#pragma once

#include <string>
#include <string_view>

namespace atomc::emit {

/// `/* text */` on one line of ASCII, which a C preprocessor reads as one comment whatever the
/// text holds.
std::string blockComment(std::string_view text);

/// The first line of a generated file.
std::string banner(std::string_view contents);

/// `uint8_t` to `uint64_t`.
std::string unsignedType(unsigned bits);

/// Throws Error unless the name can be that of a C and C++ function, and of its header.
void checkFunctionName(const std::string &name);

} // namespace atomc::emit
