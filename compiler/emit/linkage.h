#pragma once

#include "emit/package.h"

namespace atomc::emit {

/// Puts text before and after a generated source, whose first line stays the banner.
void enclose(File &source, const std::string &before, const std::string &after);

/// Hides every symbol of the files but the header's functions. In a shared library any other would
/// be called through the dynamic linker, which saves the registers far below the wiped stack.
void bindLocally(Package &package);

} // namespace atomc::emit
