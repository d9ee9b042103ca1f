#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace atomc::test {

/// A temporary folder, removed with the object.
class ScratchFolder {
public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;
  ~ScratchFolder();

  std::string path(const std::string &name = "") const { return root / name; }
  void write(const std::string &name, std::string_view text) const;
  /// The paths of its .c and .S files.
  std::vector<std::string> sources() const;

private:
  std::filesystem::path root;
};

struct ProcessResult {
  int status = 0;
  std::string output;
  std::string errors;
};

/// Runs a program, found by its path or on PATH.
ProcessResult runProcess(const std::vector<std::string> &command);

/// The same, returning the standard output. Throws if the program fails.
std::string runOrThrow(const std::vector<std::string> &command);

/// A folder's sources, compiled without any library and loaded into this process.
class SharedLibrary {
public:
  /// `compiler` is the program and its flags.
  SharedLibrary(const ScratchFolder &folder, std::vector<std::string> compiler);
  SharedLibrary(const SharedLibrary &) = delete;
  SharedLibrary &operator=(const SharedLibrary &) = delete;
  ~SharedLibrary();

  template <typename Signature> Signature *function(const std::string &symbol) const {
    return reinterpret_cast<Signature *>(address(symbol));
  }

private:
  void *address(const std::string &symbol) const;

  void *handle = nullptr;
};

} // namespace atomc::test
