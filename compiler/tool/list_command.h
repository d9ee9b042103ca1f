#pragma once

#include "tool/command.h"

namespace atomc::tool {

std::unique_ptr<Command> makeListCommand();

} // namespace atomc::tool
