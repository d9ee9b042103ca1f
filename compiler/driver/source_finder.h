#pragma once

#include "support/source_file.h"

#include <filesystem>
#include <memory>
#include <optional>

namespace atomc::driver {

/// Finds the sources that a manifest speaks of. It holds no paths, only names and hashes.
class SourceFinder {
public:
  enum class Kind { Schedule, Formulas, Backend };

  struct Found {
    /// A path or a name of the library, as a command line would give it.
    std::string argument;
    std::string name;
    bool inLibrary = false;
    bool unchanged = false;
  };

  /// `given` are the files, folders and library names that the user offers. They come before the
  /// manifest's folder, its parent, the current folder and the library.
  SourceFinder(const std::vector<std::string> &given, std::filesystem::path manifestFolder);

  /// The `argument` of the source with this hash, or else of one that declares this name. Throws
  /// Error if there is none.
  std::string find(Kind kind, const std::string &name, const std::string &sha256);

  const std::vector<Found> &found() const { return found_; }
  /// The given files that were not found as a source, each with its hash.
  std::vector<std::pair<std::string, std::string>> unused() const;

private:
  struct Candidate {
    std::string argument;
    std::shared_ptr<const SourceFile> source;
    bool inLibrary = false;
  };

  std::vector<Candidate> inFolder(const std::filesystem::path &folder, Kind kind) const;
  std::vector<Candidate> offered(Kind kind) const;
  std::vector<Candidate> others(Kind kind) const;

  std::filesystem::path manifestFolder_;
  std::vector<Candidate> givenFiles_;
  std::vector<std::filesystem::path> givenFolders_;
  std::vector<Found> found_;
};

} // namespace atomc::driver
