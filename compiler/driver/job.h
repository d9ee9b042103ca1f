#pragma once

#include "driver/arithmetic_choice.h"
#include "driver/curve_choice.h"
#include "driver/pad_option.h"
#include "driver/parameters.h"
#include "driver/queue_options.h"
#include "driver/schedule_input.h"
#include "driver/timeout_option.h"
#include "emit/package.h"

namespace atomc::tool {

/// A schedule that may be compiled, and how.
struct Job {
  ir::Schedule schedule;
  emit::Settings settings;
};

/// The options of the commands that generate code, and the gate that their schedule passes.
class CodeOptions {
public:
  explicit CodeOptions(llvm::cl::SubCommand &subcommand);

  /// Reads the schedule and the options. The settings still lack a name and verdicts; a size that
  /// no option gives is 0, and the form is the target's default unless --emit chose one.
  Job read() const;
  bool choseForm() const { return form_.getNumOccurrences() > 0; }

  /// Settles the arithmetic, once the settings have their sizes.
  const ArithmeticOption &arithmetic() const { return arithmetic_; }

  /// Verifies the schedule and records the verdicts. Unless every claim is proved it explains why,
  /// and throws Error or, with --allow-unproved, warns. If the settings have their sizes, a limit
  /// that the code exceeds is reported without waiting for a long proof.
  void admit(Job &job) const;

private:
  using Text = llvm::cl::opt<std::string>;

  void readCurve(Job &job) const;

  ScheduleInput input_;
  Text file_;
  Text target_;
  Text bits_;
  Text exponentBits_;
  Text maxStack_;
  Text form_;
  Text memory_;
  Text optimize_;
  Text lanes_;
  ArithmeticOption arithmetic_;
  CurveOption curve_;
  TimeoutOption timeout_;
  PadOption pad_;
  ParameterSizeOptions parameterSizes_;
  QueueOptions queues_;
  llvm::cl::opt<bool> allowUnproved_;
};

/// Throws Error if a size is over its limit.
void checkModulusBits(std::size_t bits, const std::string &what);
void checkExponentBits(std::size_t bits, const std::string &what);

} // namespace atomc::tool
