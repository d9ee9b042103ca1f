#pragma once

#include "cli/command.h"

namespace atomc::tool {

std::unique_ptr<Command> makeVerifyCommand();

} // namespace atomc::tool
