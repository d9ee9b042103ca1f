#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

/// Temporary folders and child processes, which end with the command even if a signal ends it.
namespace atomc {

/// From now on, a signal that asks the process to stop first kills its children and removes its
/// scratch space. The process then dies by that signal. One that was ignored stays ignored.
void cleanUpOnSignals();

/// Cleans up in the same way, and ends the process. Any thread may call it; it allocates nothing.
[[noreturn]] void cleanUpAndExit(int status);

/// While one exists, such a signal waits, and only interrupts a system call that blocks.
class Uninterrupted {
public:
  Uninterrupted();
  ~Uninterrupted();
  Uninterrupted(const Uninterrupted &) = delete;
  Uninterrupted &operator=(const Uninterrupted &) = delete;
};

/// A new folder, removed with all that it holds when this is destroyed.
class ScratchSpace {
public:
  /// In the system's place for temporary files.
  ScratchSpace();
  explicit ScratchSpace(const std::filesystem::path &parent);
  ~ScratchSpace();
  ScratchSpace(const ScratchSpace &) = delete;
  ScratchSpace &operator=(const ScratchSpace &) = delete;

  const std::filesystem::path &path() const { return path_; }

private:
  std::filesystem::path path_;
};

/// A running program, which is killed when this is destroyed.
class Child {
public:
  /// It reads and writes those descriptors. With `scratch`, it keeps its temporary files there and
  /// leads a process group, so that the programs that it starts are killed too. Throws
  /// std::system_error if it cannot start.
  Child(std::vector<std::string> command, int input, int output, int errors,
        const ScratchSpace *scratch = nullptr);
  ~Child();
  Child(const Child &) = delete;
  Child &operator=(const Child &) = delete;

  /// Waits for its end, and tells whether its status was 0.
  bool succeeds() const;

private:
  pid_t process_ = 0;
};

/// Runs a program to its end, with no input. Gives its messages if it fails.
std::optional<std::string> tryProgram(const std::vector<std::string> &command,
                                      const ScratchSpace &scratch);

} // namespace atomc
