#pragma once

#include "run/native.h"

namespace atomc::run {

/// Makes packages for any target ready to be called: natively, or in a simulator.
class Loader {
public:
  /// `flags` go to the C compiler.
  explicit Loader(std::vector<std::string> flags = {}) : flags_(std::move(flags)) {}

  /// Throws an Error that names the package, if a tool that the target needs is missing.
  static void checkTools(const target::Target &target);

  /// The result must not outlive the loader.
  std::unique_ptr<Executable> load(const emit::Package &package);

private:
  std::vector<std::string> flags_;
  std::optional<NativeLoader> native_;
};

} // namespace atomc::run
