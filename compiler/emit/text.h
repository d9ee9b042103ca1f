#pragma once

#include <string>
#include <string_view>

namespace atomc::emit {

/// The text as one line of ASCII, which can neither end a block comment nor start one.
std::string commentText(std::string_view text);

/// `/* text */`, cut short if it is long. A C preprocessor reads it as one comment whatever the
/// text holds.
std::string blockComment(std::string_view text);

/// The first line of a generated file.
std::string banner(std::string_view contents);

/// `uint8_t` to `uint64_t`.
std::string unsignedType(unsigned bits);

/// Whether the name can be that of a parameter, whatever system headers a program includes.
bool isPlainParameterName(const std::string &name);

/// Throws Error unless the name can be that of a C and C++ function, and of its header.
void checkFunctionName(const std::string &name);

} // namespace atomc::emit
