#pragma once

#include "driver/job.h"
#include "driver/manifest_file.h"
#include "driver/source_finder.h"
#include "emit/folder.h"

namespace atomc::tool {

/// The options of `compile` that a manifest stands for. One that is missing here cannot make a
/// check pass: the files then come out differently.
class ManifestOptions {
public:
  /// Finds the sources.
  ManifestOptions(const ManifestFile &manifest, SourceFinder &finder, double timeoutSeconds);

  /// With the verdicts that the manifest records, which shape the code. Throws Error.
  Job read() const;

private:
  void add(const std::string &option, std::string value);
  void copy(const std::string &option, llvm::StringRef member);
  void copyIfPresent(const std::string &option, llvm::StringRef member);
  std::string save(const std::string &name, std::string contents) const;
  void addCurve(SourceFinder &finder);
  void addWrapper(SourceFinder &finder);
  void addArithmetic(SourceFinder &finder);

  const ManifestFile &manifest_;
  /// For the files that the manifest holds in itself.
  emit::TemporaryFolder scratch_;
  std::string schedule_;
  std::vector<std::pair<std::string, std::string>> options_;
};

} // namespace atomc::tool
