#pragma once

#include "driver/job.h"

namespace atomc::tool {

/// Everything on the command line of `compile` that decides what is written. `verify --manifest`
/// fills it from a manifest, and so goes the same way.
class CompileOptions {
public:
  explicit CompileOptions(llvm::cl::SubCommand &subcommand);

  /// The settings lack only their verdicts.
  Job read() const;
  void admit(Job &job) const { code_.admit(job); }

private:
  using Text = llvm::cl::opt<std::string>;

  void chooseSizes(Job &job) const;
  void chooseFunctions(emit::Settings &settings) const;

  CodeOptions code_;
  Text name_;
  Text modulus_;
  llvm::cl::list<std::string> functions_;
};

} // namespace atomc::tool
