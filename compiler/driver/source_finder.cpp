#include "driver/source_finder.h"

#include "arithmetic/external.h"
#include "driver/schedule_input.h"
#include "emit/manifest.h"
#include "frontend/sema/library.h"
#include "support/files.h"
#include "support/limits.h"
#include "support/wording.h"

#include <llvm/Support/Regex.h>

namespace atomc::driver {
namespace {

namespace fs = std::filesystem;
using SourceKind = SourceFinder::Kind;

const char *nounFor(SourceKind kind) {
  return kind == SourceKind::Schedule   ? "schedule"
         : kind == SourceKind::Formulas ? "formulas"
                                        : "back end";
}

/// A back end's copy in the output has one more line end than its source.
bool hasHash(SourceKind kind, const SourceFile &source, const std::string &sha256) {
  return emit::sha256(source.text()) == sha256 ||
         (kind == SourceKind::Backend && emit::sha256(source.text() + '\n') == sha256);
}

bool declares(SourceKind kind, const SourceFile &source, const std::string &name) {
  if (kind == SourceKind::Backend)
    return source.path().ends_with(".c") &&
           source.text().find("atomc_backend_mul") != std::string::npos;
  return llvm::Regex("^[ \t]*" + std::string(nounFor(kind)) + "[ \t]+" + llvm::Regex::escape(name) +
                         "([^A-Za-z_0-9]|$)",
                     llvm::Regex::Newline)
      .match(source.text());
}

} // namespace

SourceFinder::SourceFinder(const std::vector<std::string> &given, fs::path manifestFolder)
    : manifestFolder_(std::move(manifestFolder)) {
  std::error_code ignored;
  for (const std::string &argument : given) {
    if (fs::is_directory(argument, ignored) && !sema::findInLibrary(argument)) {
      givenFolders_.emplace_back(argument);
      continue;
    }
    const auto source = findSource(argument, "schedule", sema::librarySchedules());
    givenFiles_.push_back({argument, source, sema::isFromLibrary(*source)});
  }
}

std::vector<SourceFinder::Candidate> SourceFinder::inFolder(const fs::path &folder,
                                                            Kind kind) const {
  std::vector<Candidate> candidates;
  std::error_code ignored;
  for (const fs::path &path : fs::directory_iterator(folder, ignored)) {
    // The copy of a back end in the output cannot vouch for itself.
    if (path.extension() != (kind == Kind::Backend ? ".c" : ".sched") ||
        !fs::is_regular_file(path, ignored) ||
        (kind == Kind::Backend && fs::equivalent(folder, manifestFolder_, ignored)))
      continue;
    try {
      const std::string spelled = path.lexically_normal();
      const std::string argument = fs::equivalent(spelled, path, ignored) ? spelled : path.string();
      candidates.push_back({argument, readTextFile(argument, limits::sourceBytes)});
    } catch (const Error &) {
      // What is no text was no source.
      continue;
    }
  }
  std::ranges::sort(candidates, {}, &Candidate::argument);
  return candidates;
}

std::vector<SourceFinder::Candidate> SourceFinder::offered(Kind kind) const {
  std::vector<Candidate> candidates = givenFiles_;
  for (const fs::path &folder : givenFolders_)
    llvm::append_range(candidates, inFolder(folder, kind));
  return candidates;
}

std::vector<SourceFinder::Candidate> SourceFinder::others(Kind kind) const {
  std::vector<fs::path> folders{manifestFolder_, manifestFolder_ / "..", "."};
  for (const Found &earlier : found_)
    if (const fs::path path = earlier.argument; path.has_parent_path())
      folders.push_back(path.parent_path());
  std::vector<Candidate> candidates;
  for (const fs::path &folder : folders)
    llvm::append_range(candidates, inFolder(folder, kind));
  if (kind == Kind::Backend) {
    candidates.push_back({"gmp", decodeText("gmp", arithmetic::gmpBackendSource()), true});
    return candidates;
  }
  for (const sema::LibraryFile &file : sema::library())
    candidates.push_back({std::string(file.name), sema::findInLibrary(file.name), true});
  return candidates;
}

std::string SourceFinder::find(Kind kind, const std::string &name, const std::string &sha256) {
  for (const std::vector<Candidate> &candidates : {offered(kind), others(kind)})
    for (const bool unchanged : {true, false})
      for (const Candidate &candidate : candidates)
        if (unchanged ? hasHash(kind, *candidate.source, sha256)
                      : declares(kind, *candidate.source, name))
          return found_
              .emplace_back(Found{candidate.argument, name, candidate.inLibrary, unchanged})
              .argument;
  if (const auto left = unused(); !left.empty())
    return found_.emplace_back(Found{left.front().first, name}).argument;
  throw Error("cannot find the source of the " + std::string(nounFor(kind)) + ' ' + quote(name),
              "a manifest holds no paths: name the file, or its folder, after the manifest");
}

std::vector<std::pair<std::string, std::string>> SourceFinder::unused() const {
  std::vector<std::pair<std::string, std::string>> files;
  for (const Candidate &given : givenFiles_)
    if (std::ranges::count(found_, given.argument, &Found::argument) == 0)
      files.emplace_back(given.argument, emit::sha256(given.source->text()));
  return files;
}

} // namespace atomc::driver
