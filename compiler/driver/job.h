#pragma once

#include "driver/arithmetic_choice.h"
#include "driver/schedule_input.h"
#include "emit/package.h"
#include "verify/model.h"

/// The steps that `compile`, `run` and `trace` share. Errors are thrown, warnings go to standard
/// error, and nothing in this folder writes to standard output.
namespace atomc::driver {

/// A schedule that may be compiled, and how.
struct Job {
  ArithmeticChoice arithmetic;
  ir::Schedule schedule;
  emit::Settings settings;
  /// What padding, the proof and the sizing of queues share.
  std::shared_ptr<verify::Models> models = std::make_shared<verify::Models>();
};

/// Reads the schedule and the curve. The settings still lack their arithmetic and verdicts, and a
/// size that no option gives is 0.
Job openJob(const Request &request);

/// Verifies the schedule and records the verdicts. Unless every claim is proved it explains why,
/// and throws Error or, with --allow-unproved, warns. If the settings have their sizes, a limit
/// that the code exceeds is reported without waiting for a long proof.
void admit(Job &job);

/// Throws Error if a size is over its limit.
void checkModulusBits(std::size_t bits, const std::string &what);
void checkExponentBits(std::size_t bits, const std::string &what);

} // namespace atomc::driver
