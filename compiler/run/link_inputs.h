#pragma once

#include "emit/folder.h"

namespace atomc::run {

/// Whether these delivered files call an external back end that is not among them.
bool lacksBackend(const std::vector<std::filesystem::path> &files);

/// What the cross compiler is given to build delivered files into one image. Headers are left out,
/// LLVM IR is compiled as `llc` would, and an external back end that is not among the files gets a
/// stand-in, whose results are all secret. What has to be made goes into `scratch`.
std::vector<std::string> linkInputs(const target::Target &target,
                                    const std::vector<std::filesystem::path> &files,
                                    const emit::TemporaryFolder &scratch);

} // namespace atomc::run
