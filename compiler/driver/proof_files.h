#pragma once

#include "verify/verify.h"

#include <filesystem>

namespace atomc::driver {

/// Writes each obligation as `STEM.NUMBER.TOPIC.smt2`, in place of those that an earlier proof left
/// under that stem. If it throws Error, no file of the folder has changed.
void writeProofFiles(const std::filesystem::path &folder, const std::string &stem,
                     const std::vector<verify::Obligation> &obligations);

} // namespace atomc::driver
