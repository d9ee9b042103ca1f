#pragma once

#include "driver/job.h"

namespace atomc::driver {

/// Settles everything but the verdicts. It is quick, and throws Error for a bad request.
Job openCompile(const Request &request);

/// Proves the schedule, generates its code and audits that, or throws Error. The last of the files
/// is the manifest, and emit::replaceFiles writes them.
emit::Package compile(Job job);

inline emit::Package compile(const Request &request) {
  return compile(openCompile(request));
}

} // namespace atomc::driver
