#include "emit/folder.h"

#include "emit/manifest.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <set>

namespace atomc::emit {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const char *action, const fs::path &path, const std::error_code &cause) {
  throw Error("cannot " + std::string(action) + " '" + path.string() + "': " + cause.message(),
              "check that the folder can be written to, and that the disk has room");
}

/// Also true of a link that leads nowhere.
bool isTaken(const fs::path &path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

/// The files of the earlier compilation that are still there, with its manifest.
std::set<std::string> earlierFiles(const fs::path &folder, const std::string &manifestName) {
  std::error_code error;
  if (fs::file_size(folder / manifestName, error) > largestManifestBytes || error)
    return {};
  const auto buffer = llvm::MemoryBuffer::getFile((folder / manifestName).string());
  const auto listed = buffer ? filesListedIn((*buffer)->getBuffer()) : std::nullopt;
  if (!listed)
    return {};
  std::set<std::string> names{manifestName};
  for (const std::string &name : *listed)
    if (isTaken(folder / name) && !fs::is_directory(fs::symlink_status(folder / name, error)))
      names.insert(name);
  return names;
}

/// Waits until no other command is changing the folder. The lock is on the folder itself, so it
/// leaves no file, and ends with the process.
class FolderLock {
public:
  explicit FolderLock(const fs::path &folder)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (descriptor_ >= 0 && flock(descriptor_, LOCK_EX) == 0)
      return;
    const std::error_code cause(errno, std::generic_category());
    close(descriptor_);
    fail("lock", folder, cause);
  }
  FolderLock(const FolderLock &) = delete;
  FolderLock &operator=(const FolderLock &) = delete;
  ~FolderLock() { close(descriptor_); }

private:
  int descriptor_;
};

/// Renames files, and takes every step back unless it is committed.
class Renaming {
public:
  Renaming() = default;
  Renaming(const Renaming &) = delete;
  Renaming &operator=(const Renaming &) = delete;
  ~Renaming() {
    std::error_code ignored;
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step)
      fs::rename(step->second, step->first, ignored);
  }

  void move(const fs::path &from, const fs::path &to) {
    std::error_code error;
    fs::rename(from, to, error);
    if (error)
      fail("move", from, error);
    steps_.emplace_back(from, to);
  }
  void commit() { steps_.clear(); }

private:
  std::vector<std::pair<fs::path, fs::path>> steps_;
};

} // namespace

void TemporaryFolder::write(const std::vector<File> &files) const {
  for (const File &file : files) {
    std::error_code error;
    llvm::raw_fd_ostream stream((path() / file.name).string(), error);
    if (!error) {
      stream << file.contents;
      stream.close();
      error = stream.error();
      stream.clear_error();
    }
    if (error)
      fail("write", path().parent_path() / file.name, error);
  }
}

void exchangeFiles(const fs::path &folder, const std::vector<File> &files,
                   const EarlierFiles &findEarlier, const std::function<void()> &finish) {
  const Uninterrupted uninterrupted;
  std::vector<fs::path> created;
  for (fs::path path = folder; path.has_relative_path() && !isTaken(path);
       path = path.parent_path())
    created.push_back(path);
  std::error_code error;
  auto removeCreated = llvm::make_scope_exit([&] {
    std::error_code ignored;
    for (const fs::path &path : created)
      fs::remove(path, ignored);
  });
  fs::create_directories(folder, error);
  if (error)
    fail("create the folder", folder, error);

  const FolderLock lock(folder);
  const std::set<std::string> earlier = findEarlier();
  const TemporaryFolder incoming(folder);
  const TemporaryFolder outgoing(folder);
  incoming.write(files);
  Renaming renaming;
  for (const std::string &name : earlier)
    renaming.move(folder / name, outgoing.path() / name);
  // A manifest goes first, so that even a killed process leaves no file that it does not list.
  for (auto file = files.rbegin(); file != files.rend(); ++file)
    renaming.move(incoming.path() / file->name, folder / file->name);
  if (finish)
    finish();
  renaming.commit();
  removeCreated.release();
}

void replaceFiles(const fs::path &folder, const std::vector<File> &files,
                  const std::function<void()> &finish) {
  const std::string &manifestName = files.back().name;
  const auto findEarlier = [&] {
    std::set<std::string> earlier = earlierFiles(folder, manifestName);
    for (const File &file : files)
      if (isTaken(folder / file.name) && !earlier.contains(file.name))
        throw Error("'" + (folder / file.name).string() + "' exists, and " +
                        (file.name == manifestName ? "is not a manifest that this atomc can read"
                                                   : "no manifest '" + manifestName + "' lists it"),
                    "move it away, or choose another folder or --name");
    return earlier;
  };
  exchangeFiles(folder, files, findEarlier, finish);
}

} // namespace atomc::emit
