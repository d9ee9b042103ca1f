#pragma once

#include "driver/job.h"
#include "eval/operation_run.h"
#include "run/executable.h"
#include "support/notation.h"

/// The inputs and the result of a compiled operation, as users write them.
///
///   OperationCalls calls(job);
///   simulator::Call call = program.prepare(calls.operandsOf(calls.read(texts), seed));
///
/// The call's first buffer is the result, which is empty for a `bool`. One follows for each input.
namespace atomc::driver {

class OperationCalls {
public:
  /// A value as it is written, and what a table's header says of it.
  struct Text {
    std::string text;
    Radix radix = Radix::Unstated;
  };
  /// By the name of a field, or of an input that has several.
  using Texts = std::map<std::string, Text>;

  /// The job must outlive this.
  explicit OperationCalls(const Job &job);

  const eval::SizedOperation &operation() const { return operation_; }

  /// The fields that these give. Throws Error if a name is unknown, or a value does not fit.
  std::map<ir::ParameterId, eval::OperationValue> readSome(const Texts &texts) const;
  /// The same, and throws Error if an input is missing.
  eval::OperationInputs read(const Texts &texts) const;

  run::Operands operandsOf(const eval::OperationInputs &inputs,
                           std::optional<std::uint64_t> seed) const;

  /// Throws an Error that names the cause unless the status is 0. Warns of a false assumption.
  void requireSuccess(const run::Execution &execution, const eval::OperationInputs &inputs) const;
  /// Its fields, between spaces; or the name of a `bool`.
  std::string resultText(const run::Execution &execution) const;

private:
  eval::OperationValue readField(const ir::Field &field, const Text &given) const;
  std::vector<Text> split(const ir::Buffer &buffer, const Text &given) const;
  std::string explain(int status, const eval::OperationInputs &inputs) const;
  /// The first assumption that does not hold.
  std::optional<SourceRange> falseAssumption(const eval::OperationInputs &inputs) const;

  eval::SizedOperation operation_;
};

} // namespace atomc::driver
