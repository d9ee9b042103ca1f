#pragma once

#include "emit/package.h"
#include "support/cleanup.h"

#include <filesystem>
#include <functional>
#include <set>

namespace atomc::emit {

/// Scratch space for generated files.
class TemporaryFolder : public ScratchSpace {
public:
  using ScratchSpace::ScratchSpace;
  void write(const std::vector<File> &files) const;
};

/// Given the folder as it is, names the files that give way. It may throw Error.
using EarlierFiles = std::function<std::set<std::string>()>;

/// Puts the files in a folder in place of the earlier ones, and then calls `finish`. Commands that
/// do so at once take turns, and a signal waits. If anything throws Error, the folder is as it was.
void exchangeFiles(const std::filesystem::path &folder, const std::vector<File> &files,
                   const EarlierFiles &findEarlier, const std::function<void()> &finish = {});

/// The same, where the last file is a manifest, and the earlier files are those that an earlier
/// manifest of that name lists.
void replaceFiles(const std::filesystem::path &folder, const std::vector<File> &files,
                  const std::function<void()> &finish = {});

} // namespace atomc::emit
