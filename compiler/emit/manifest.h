#pragma once

#include "emit/package.h"

#include <llvm/Support/JSON.h>

namespace atomc::emit {

/// NAME.json. `extras` are further members of its object.
File makeManifest(const ir::Schedule &schedule, const Package &package,
                  llvm::json::Object extras = {});

/// The files that a manifest lists, or nothing if the text is not one that this release can read.
std::optional<std::vector<std::string>> filesListedIn(std::string_view manifest);

} // namespace atomc::emit
