#pragma once

#include "driver/job.h"

/// Whether the files of a manifest still come from its sources.
namespace atomc::driver {

struct Provenance {
  enum class Verdict { Reproduced, Unknown, Differs };

  /// A source, an output or the manifest itself, and what became of it.
  struct Row {
    std::string name;
    std::string state;
  };

  std::string manifest;
  Verdict verdict = Verdict::Reproduced;
  std::vector<Row> sources;
  std::vector<Row> files;
  /// What is compiled, unless its source has changed.
  std::optional<Job> job;

  ExitStatus status() const;
};

/// Compares the hashes, compiles again, and compares the bytes. It explains each difference on
/// standard error, and proves nothing. `given` is as for SourceFinder.
Provenance checkManifest(const std::string &path, const std::vector<std::string> &given,
                         double timeoutSeconds);

} // namespace atomc::driver
