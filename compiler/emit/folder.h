#pragma once

#include "emit/package.h"

#include <filesystem>

namespace atomc::emit {

/// A new folder, removed with all that it holds when this is destroyed.
class TemporaryFolder {
public:
  /// In the system's place for temporary files.
  TemporaryFolder();
  explicit TemporaryFolder(const std::filesystem::path &parent);
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder &) = delete;
  TemporaryFolder &operator=(const TemporaryFolder &) = delete;

  const std::filesystem::path &path() const { return path_; }
  void write(const std::vector<File> &files) const;

private:
  std::filesystem::path path_;
};

/// Puts the files in a folder, in place of those that an earlier manifest of the same name lists.
/// The last file is the new manifest. If it throws Error, the folder is as it was.
void replaceFiles(const std::filesystem::path &folder, const std::vector<File> &files);

} // namespace atomc::emit
