#pragma once

#include "check/audit.h"

namespace atomc::driver {

/// The name of the generated code that this entry point would belong to.
std::string generatedName(const std::string &function);

/// A request with no scenario yet, for a function of a linked program. It trusts the helpers and
/// the statuses of the generated code with these names, or else of all that the symbols show.
audit::Request requestForImage(const std::string &path, const std::string &function,
                               const std::optional<std::vector<std::string>> &calls);

} // namespace atomc::driver
