#pragma once

#include "tool/command.h"

namespace atomc::tool {

std::unique_ptr<Command> makeAmnsCommand();

} // namespace atomc::tool
