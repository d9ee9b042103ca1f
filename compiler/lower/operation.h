#pragma once

#include "lower/operation_plan.h"
#include "lower/options.h"
#include "lower/program.h"

namespace atomc::lower {

/// How the symbols of a part begin.
inline std::string partPrefix(const std::string &name, unsigned part) {
  return part == 0 ? name : name + "_part" + std::to_string(part);
}

/// Lowers the parts of an operation, each with options of its own.
class OperationLowering {
public:
  /// The signature is that of the C function.
  OperationLowering(const OperationPlan &plan, Signature signature)
      : plan_(plan), signature_(std::move(signature)) {}

  /// The first part calls the others, and must come last.
  Program lowerPart(unsigned part, const Options &options);

private:
  void defineStage(Program &program, unsigned index, const Options &options);
  void defineWorker(Program &program, const Options &options) const;
  void defineEntryPoints(Program &program, const Options &options) const;

  const OperationPlan &plan_;
  Signature signature_;
  /// The stages whose status is always 0.
  std::set<unsigned> infallible_;
};

} // namespace atomc::lower
