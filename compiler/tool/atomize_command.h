#pragma once

#include "tool/command.h"

namespace atomc::tool {

std::unique_ptr<Command> makeAtomizeCommand();

} // namespace atomc::tool
