#pragma once

#include "driver/job.h"
#include "trace/image_device.h"
#include "trace/study.h"

/// What `trace` does with a schedule, and with a user's ELF file.
namespace atomc::driver {

/// Names the code, and gives it a form that keeps its lines. Throws Error without a simulator.
void chooseBenchForm(emit::Settings &settings);

/// Makes a job from openJob ready for a simulator, and proves it. It settles the sizes, and fills
/// in the modulus and a wrapper's `order` if they are missing.
void prepareBench(Job &job, trace::Experiment &experiment);

/// For a job from openJob.
trace::Study evaluateSchedule(Job &job, trace::Experiment experiment);

/// A function of a linked ELF file, named as for the audit.
struct TracedFunction {
  std::string path;
  std::string function;
  /// As --args lists them.
  std::string arguments;
  /// By name, the values that are the same in every trace.
  std::map<std::string, mpz_class> values;
  /// Null for the first chip that has the file's core.
  const target::Target *target = nullptr;
};

/// These throw Error.
const target::Target &chipFor(const TracedFunction &traced);
std::vector<trace::Argument> argumentsOf(const TracedFunction &traced, const target::Target &chip);

trace::Study evaluateFunction(const TracedFunction &traced, const trace::Experiment &experiment);

/// Puts the study's files in the folder, with a manifest. `job` is null for an ELF file.
void writeStudy(const std::string &folder, const trace::Study &study, const Job *job);

} // namespace atomc::driver
