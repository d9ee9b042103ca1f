#pragma once

#include "emit/package.h"

#include <llvm/Support/JSON.h>

namespace atomc::emit {

constexpr std::size_t largestManifestBytes = 1 << 20;

/// In lower-case hexadecimal.
std::string sha256(llvm::StringRef bytes);

/// NAME.json with these members, and those that make it the manifest of the files.
File listFiles(const std::string &name, const std::vector<File> &files,
               llvm::json::Object manifest);

/// That of a compiled schedule. `extras` are further members of its object.
File makeManifest(const ir::Schedule &schedule, const Package &package,
                  llvm::json::Object extras = {});

/// Nothing if the text is not a manifest that this release can read.
std::optional<llvm::json::Object> parseManifest(std::string_view text);

/// The files that a manifest lists, likewise.
std::optional<std::vector<std::string>> filesListedIn(std::string_view manifest);

} // namespace atomc::emit
