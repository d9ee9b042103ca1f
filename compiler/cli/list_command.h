#pragma once

#include "cli/command.h"

namespace atomc::tool {

std::unique_ptr<Command> makeListCommand();

} // namespace atomc::tool
