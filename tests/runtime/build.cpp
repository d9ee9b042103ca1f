#include "tests/runtime/build.h"

#include <cstdlib>

namespace atomc::test {

bool longTests() {
  const char *value = std::getenv("ATOMC_LONG_TESTS");
  return value && *value;
}

arithmetic::Runtime Build::write(const ScratchFolder &folder) const {
  arithmetic::RuntimeRequest request{
      .prefix = "rt_",
      .modulusBits = bits,
      .calls = {"setup", "from_bytes", "from_limb", "from_integer", "to_bytes", "negate", "equal",
                "invert", "zeroize", "wipe_stack", "sqr", "copy", "cmov", "cswap", "gather"},
      .fixedModulus = fixedModulus};
  if (fixedModulus)
    request.calls.insert("setup_fixed");
  if (lanes)
    request.calls.insert({"lane_open", "lane_serve", "lane_close", "lane_begin", "pair"});
  arithmetic::Runtime runtime = arithmetic::instantiateRuntime(target, request);
  folder.write("arith.h", runtime.header);
  folder.write("runtime.c", arithmetic::runtimeSource(runtime, "arith.h", runtime.stackBytes));
  if (!runtime.kernels.empty())
    folder.write("kernels.S", arithmetic::runtimeAssembly(runtime, runtime.stackBytes));
  return runtime;
}

std::vector<std::string> Build::strictCompiler() const {
  std::vector<std::string> command = compiler;
  command.insert(command.end(),
                 {"-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror"});
  return command;
}

std::ostream &operator<<(std::ostream &stream, const Build &build) {
  stream << build.target.name << ", " << build.bits << " bits in limbs of " << build.target.limbBits
         << ",";
  for (const std::string &word : build.compiler)
    stream << " " << word;
  return stream;
}

target::Target portableWithLimbs(unsigned limbBits) {
  target::Target portable = target::findTarget("portable");
  portable.limbBits = limbBits;
  return portable;
}

std::vector<unsigned> hostFeatureSets() {
  const LoadedRuntime runtime({target::findTarget("host"), 64, {"gcc"}});
  if (runtime.layout.kernels.empty() || runtime.call("cpu_features") == 0)
    return {0};
  return {0, static_cast<unsigned>(runtime.call("cpu_features"))};
}

std::vector<std::vector<std::string>> everyCompiler() {
  std::vector<std::vector<std::string>> compilers;
  for (const char *level : {"-O0", "-O1", "-O2", "-O3", "-Os"})
    for (const char *compiler : {"gcc", ATOMC_CLANG})
      compilers.push_back({compiler, level});
  return compilers;
}

} // namespace atomc::test
