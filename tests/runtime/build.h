#pragma once

#include "arithmetic/runtime.h"
#include "tests/support/shared_library.h"

#include <ostream>

namespace atomc::test {

bool longTests();

/// One way to compile the whole runtime. Its symbols start with `rt_`.
struct Build {
  target::Target target;
  unsigned bits = 0;
  /// The compiler and its flags.
  std::vector<std::string> compiler;
  std::optional<mpz_class> fixedModulus;
  bool lanes = false;

  /// Writes arith.h and the sources.
  arithmetic::Runtime write(const ScratchFolder &folder) const;
  /// The compiler with strict C99 and warnings as errors.
  std::vector<std::string> strictCompiler() const;
};

std::ostream &operator<<(std::ostream &stream, const Build &build);

target::Target portableWithLimbs(unsigned limbBits);

/// The values of `features` that this CPU can run.
std::vector<unsigned> hostFeatureSets();

/// GCC and Clang at each level of optimization.
std::vector<std::vector<std::string>> everyCompiler();

/// A build, loaded into this process.
class LoadedRuntime {
public:
  explicit LoadedRuntime(const Build &build)
      : layout(build.write(folder)), library(folder, build.strictCompiler()) {}

  /// Every parameter and result of the runtime fits an integer register.
  using Function = std::uint64_t(std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t,
                                 std::uint64_t);
  Function *function(const std::string &name) const {
    return library.function<Function>("rt_" + name);
  }

  template <typename... Arguments>
  std::uint64_t call(const std::string &name, Arguments... arguments) const {
    const std::uint64_t words[5] = {(std::uint64_t)arguments...};
    return function(name)(words[0], words[1], words[2], words[3], words[4]) & ones();
  }

  std::uint64_t ones() const { return ~std::uint64_t{0} >> (64 - layout.limbBits); }

  const ScratchFolder folder;
  const arithmetic::Runtime layout;
  const SharedLibrary library;
};

} // namespace atomc::test
