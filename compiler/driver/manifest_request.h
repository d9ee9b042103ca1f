#pragma once

#include "driver/job.h"
#include "driver/manifest_file.h"
#include "driver/source_finder.h"

namespace atomc::driver {

/// The request that a manifest records, with the sources that the finder has for it. An option that
/// is read wrongly cannot make a check pass: the files then come out differently. Throws Error.
Request readRequest(const ManifestFile &manifest, SourceFinder &finder);

/// Gives the job the verdicts that the manifest records, since they shape the code.
void readVerdicts(const ManifestFile &manifest, Job &job);

} // namespace atomc::driver
