#pragma once

#include "emit/folder.h"

namespace atomc::run {

/// A C compiler, which also assembles and links.
class Compiler {
public:
  /// The cross compiler of a microcontroller, else `$CC` or the machine's own. Throws an Error that
  /// names the package if it is missing.
  explicit Compiler(const target::Target &target);

  static bool isInstalledFor(const target::Target &target);

  /// Runs it with the target's flags and these. Its messages go to a file in the folder. Gives
  /// them if it fails.
  std::optional<std::string> tryRun(const emit::TemporaryFolder &folder,
                                    const std::vector<std::string> &arguments) const;
  /// The same, and throws Error if it fails.
  void run(const emit::TemporaryFolder &folder, const std::vector<std::string> &arguments) const;
  [[noreturn]] void reportFailure(const std::string &messages) const;

private:
  std::vector<std::string> command_;
};

/// A package for a microcontroller, linked into an ELF file with no start-up code.
class Image {
public:
  /// `flags` go to the cross compiler. Throws Error if the code does not fit the flash.
  explicit Image(const emit::Package &package, const std::vector<std::string> &flags = {});

  /// Holds the package's files too.
  const std::filesystem::path &folder() const { return folder_.path(); }
  std::string path() const { return folder_.path() / "image.elf"; }

private:
  emit::TemporaryFolder folder_;
};

} // namespace atomc::run
