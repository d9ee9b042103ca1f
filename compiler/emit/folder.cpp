#include "emit/folder.h"

#include "emit/manifest.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <csignal>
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

fs::path systemTemporaryFolder() {
  std::error_code error;
  const fs::path path = fs::temp_directory_path(error);
  return error ? "/tmp" : path;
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

/// Holds back the signals that ask a process to stop, until the folder is whole again.
class Uninterrupted {
public:
  Uninterrupted() {
    sigset_t stops;
    sigemptyset(&stops);
    for (const int stop : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ})
      sigaddset(&stops, stop);
    pthread_sigmask(SIG_BLOCK, &stops, &earlier_);
  }
  Uninterrupted(const Uninterrupted &) = delete;
  Uninterrupted &operator=(const Uninterrupted &) = delete;
  ~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &earlier_, nullptr); }

private:
  sigset_t earlier_;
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

TemporaryFolder::TemporaryFolder() : TemporaryFolder(systemTemporaryFolder()) {}

TemporaryFolder::TemporaryFolder(const fs::path &parent) {
  std::error_code error;
  std::string pattern = (fs::absolute(parent, error) / ".atomc-XXXXXX").string();
  if (!mkdtemp(pattern.data()))
    fail("write in", parent, {errno, std::generic_category()});
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void TemporaryFolder::write(const std::vector<File> &files) const {
  for (const File &file : files) {
    std::error_code error;
    llvm::raw_fd_ostream stream((path_ / file.name).string(), error);
    if (!error) {
      stream << file.contents;
      stream.close();
      error = stream.error();
      stream.clear_error();
    }
    if (error)
      fail("write", path_.parent_path() / file.name, error);
  }
}

void replaceFiles(const fs::path &folder, const std::vector<File> &files) {
  const std::string &manifestName = files.back().name;
  const std::set<std::string> earlier = earlierFiles(folder, manifestName);
  for (const File &file : files)
    if (isTaken(folder / file.name) && !earlier.contains(file.name))
      throw Error("'" + (folder / file.name).string() + "' exists, and " +
                      (file.name == manifestName ? "is not a manifest that this atomc can read"
                                                 : "no manifest '" + manifestName + "' lists it"),
                  "move it away, or choose another folder or --name");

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

  const TemporaryFolder incoming(folder);
  const TemporaryFolder outgoing(folder);
  incoming.write(files);
  Renaming renaming;
  for (const std::string &name : earlier)
    renaming.move(folder / name, outgoing.path() / name);
  // The manifest goes first, so that even a killed process leaves no file that it does not list.
  for (auto file = files.rbegin(); file != files.rend(); ++file)
    renaming.move(incoming.path() / file->name, folder / file->name);
  renaming.commit();
  removeCreated.release();
}

} // namespace atomc::emit
