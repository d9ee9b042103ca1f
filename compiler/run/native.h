#pragma once

#include "run/executable.h"

#include <memory>

namespace atomc::run {

/// Loads packages for `host` and `portable` into this process. A runtime is built once, for all the
/// packages that can share it.
class NativeLoader {
public:
  /// `flags` go to the C compiler.
  explicit NativeLoader(std::vector<std::string> flags = {});
  ~NativeLoader();

  /// The driver is C or an object. The result must not outlive the loader.
  std::unique_ptr<Executable> load(const emit::Package &package);

private:
  class Linker;
  std::unique_ptr<Linker> linker_;
};

} // namespace atomc::run
