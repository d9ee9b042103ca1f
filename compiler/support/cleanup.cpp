#include "support/cleanup.h"

#include "support/diagnostic.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/MemoryBuffer.h>

#include <dirent.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <set>
#include <string_view>
#include <system_error>

namespace atomc {
namespace {

/// They change only while the process is Uninterrupted, so a signal handler may read them.
struct Leftovers {
  std::mutex changing;
  std::set<pid_t> children;
  std::set<std::string> folders;
};

/// Never destroyed, since a signal may come as the process exits.
Leftovers &leftovers = *new Leftovers;

/// How many objects of Uninterrupted exist. It is negative once the process has begun to stop.
std::atomic<int> holds;
std::atomic<int> waitingSignal;

/// Only system calls, as a signal handler needs.
void removeTree(int parent, const char *name) {
  if (unlinkat(parent, name, 0) == 0)
    return;
  // A program that has just been killed may still add a file.
  do {
    const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
      return;
    bool removedAll = true;
    alignas(dirent64) std::array<char, 1024> entries;
    for (ssize_t size = 0; (size = getdents64(folder, entries.data(), entries.size())) > 0;) {
      for (ssize_t at = 0; at < size;) {
        const auto *entry = reinterpret_cast<const dirent64 *>(entries.data() + at);
        at += entry->d_reclen;
        if (const std::string_view inner = entry->d_name; inner == "." || inner == "..")
          continue;
        removeTree(folder, entry->d_name);
        removedAll &= faccessat(folder, entry->d_name, F_OK, AT_SYMLINK_NOFOLLOW) != 0;
      }
    }
    close(folder);
    if (!removedAll)
      return;
  } while (unlinkat(parent, name, AT_REMOVEDIR) != 0 && errno == ENOTEMPTY);
}

/// A child that has not been waited for keeps its number, so this hits no other process.
void killChild(pid_t child) {
  kill(-child, SIGKILL);
  kill(child, SIGKILL);
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

/// False if it must wait.
bool removeLeftovers() {
  if (int none = 0; !holds.compare_exchange_strong(none, INT_MIN))
    return false;
  for (const pid_t child : leftovers.children)
    killChild(child);
  for (const std::string &folder : leftovers.folders)
    removeTree(AT_FDCWD, folder.c_str());
  return true;
}

void stopOnSignal(int number) {
  waitingSignal = number;
  if (!removeLeftovers())
    return;
  std::signal(number, SIG_DFL);
  std::raise(number);
  sigset_t raised;
  sigemptyset(&raised);
  sigaddset(&raised, number);
  pthread_sigmask(SIG_UNBLOCK, &raised, nullptr);
  // The first process of a container does not die by its own signal.
  _exit(128 + number);
}

std::filesystem::path systemTemporaryFolder() {
  std::error_code error;
  const std::filesystem::path path = std::filesystem::temp_directory_path(error);
  return error ? "/tmp" : path;
}

std::vector<char *> pointersTo(std::vector<std::string> &words) {
  std::vector<char *> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string &word : words)
    pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

} // namespace

void cleanUpOnSignals() {
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN)
      continue;
    action.sa_handler = stopOnSignal;
    action.sa_flags = 0;
    sigaction(number, &action, nullptr);
  }
}

void cleanUpAndExit(int status) {
  // The wait is bounded, since this very thread may be the one that is Uninterrupted.
  for (int tries = 0; tries < 500 && !removeLeftovers(); ++tries)
    usleep(10000);
  _exit(status);
}

Uninterrupted::Uninterrupted() {
  // Another thread is ending the process.
  if (holds++ < 0)
    for (;;)
      pause();
}

Uninterrupted::~Uninterrupted() {
  if (--holds == 0 && waitingSignal != 0)
    stopOnSignal(waitingSignal);
}

ScratchSpace::ScratchSpace() : ScratchSpace(systemTemporaryFolder()) {}

ScratchSpace::ScratchSpace(const std::filesystem::path &parent) {
  std::error_code ignored;
  std::string pattern = (std::filesystem::absolute(parent, ignored) / ".atomc-XXXXXX").string();
  const Uninterrupted uninterrupted;
  const std::lock_guard lock(leftovers.changing);
  if (!mkdtemp(pattern.data())) {
    const std::string cause = std::generic_category().message(errno);
    throw Error("cannot write in '" + parent.string() + "': " + cause,
                "check that the folder can be written to, and that the disk has room");
  }
  path_ = pattern;
  leftovers.folders.insert(pattern);
}

ScratchSpace::~ScratchSpace() {
  const Uninterrupted uninterrupted;
  const std::lock_guard lock(leftovers.changing);
  removeTree(AT_FDCWD, path_.c_str());
  leftovers.folders.erase(path_.native());
}

Child::Child(std::vector<std::string> command, int input, int output, int errors,
             const ScratchSpace *scratch) {
  std::vector<std::string> variables;
  for (char **variable = environ; *variable; ++variable)
    if (!scratch || !std::string_view(*variable).starts_with("TMPDIR="))
      variables.emplace_back(*variable);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (scratch) {
    variables.push_back("TMPDIR=" + scratch->path().string());
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);

  const Uninterrupted uninterrupted;
  const std::lock_guard lock(leftovers.changing);
  const int error = posix_spawnp(&process_, command.front().c_str(), &actions, &attributes,
                                 pointersTo(command).data(), pointersTo(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0)
    throw std::system_error(error, std::generic_category(),
                            "cannot start '" + command.front() + "'");
  leftovers.children.insert(process_);
}

Child::~Child() {
  const Uninterrupted uninterrupted;
  const std::lock_guard lock(leftovers.changing);
  killChild(process_);
  leftovers.children.erase(process_);
}

bool Child::succeeds() const {
  siginfo_t end{};
  while (waitid(P_PID, process_, &end, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
  }
  return end.si_code == CLD_EXITED && end.si_status == 0;
}

std::optional<std::string> tryProgram(const std::vector<std::string> &command,
                                      const ScratchSpace &scratch) {
  constexpr std::size_t longestMessages = 4000;
  const std::string path = scratch.path() / "messages.txt";
  const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  const int log = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  const auto closeBoth = llvm::make_scope_exit([&] {
    close(nothing);
    close(log);
  });
  try {
    if (Child(command, nothing, log, log, &scratch).succeeds())
      return std::nullopt;
  } catch (const std::system_error &failure) {
    return failure.what();
  }
  const auto messages = llvm::MemoryBuffer::getFile(path);
  return messages ? (*messages)->getBuffer().take_front(longestMessages).trim().str() : "";
}

} // namespace atomc
