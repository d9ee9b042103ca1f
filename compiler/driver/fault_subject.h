#pragma once

#include "driver/evaluate.h"
#include "driver/operation_calls.h"
#include "fault/subject.h"
#include "run/simulated.h"

/// What `fault` attacks. Each input that is not given is drawn from the seed. Errors are thrown.
namespace atomc::driver {

/// For a job from openJob, which must outlive the subject. It proves and compiles the schedule.
fault::Subject subjectOfSchedule(Job &job, trace::Experiment experiment);

/// The same for an operation. A `bool` gets inputs for which it is false, unless those are given.
fault::Subject subjectOfOperation(Job &job, const OperationCalls::Texts &texts, std::uint64_t seed);

/// The two steps that follow for any package. The second makes the fault-free call.
std::shared_ptr<run::SimulatedProgram> loadForFaults(const emit::Package &package);
fault::Subject subjectOfPackage(const ir::Schedule &schedule, const emit::Package &package,
                                const std::shared_ptr<run::SimulatedProgram> &program,
                                const simulator::Call &call);

/// What a user says of the results of a function in an ELF file.
struct ResultMeaning {
  /// Names of buffers. By default, those that the call changes.
  std::vector<std::string> outputs;
  /// A number, or the name of the buffer that holds it.
  std::optional<std::string> modulus;
  std::optional<curves::Curve> curve;
  /// By default 0, if that is what the fault-free call returns.
  std::optional<std::int64_t> success;
};

fault::Subject subjectOfFunction(const TracedFunction &traced, const ResultMeaning &meaning,
                                 std::uint64_t seed);

} // namespace atomc::driver
