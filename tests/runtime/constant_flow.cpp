#include "tests/runtime/build.h"

#include <gtest/gtest.h>

#include <ucontext.h>

#include <algorithm>
#include <random>

namespace atomc::test {
namespace {

constexpr int leakStatus = 9;

ProcessResult memcheck(const Build &build, bool plantLeak = false) {
  const ScratchFolder folder;
  build.write(folder);
  std::vector<std::string> compile = build.compiler;
  compile.insert(compile.end(), {"-I", folder.path(), ATOMC_PROBE, "-o", folder.path("probe")});
  for (const std::string &source : folder.sources())
    compile.push_back(source);
  runOrThrow(compile);
  std::vector<std::string> run{"valgrind", "-q", "--error-exitcode=" + std::to_string(leakStatus),
                               folder.path("probe")};
  if (plantLeak)
    run.emplace_back("leak");
  return runProcess(run);
}

void expectClean(const Build &build) {
  const ProcessResult result = memcheck(build);
  EXPECT_EQ(result.status, 0) << build << "\n" << result.errors;
}

/// Each compiler at each level, with the limb sizes in rotation; for a long test, with all of them.
std::vector<Build> portableBuilds() {
  std::vector<Build> builds;
  unsigned turn = 0;
  for (const std::vector<std::string> &compiler : everyCompiler()) {
    for (unsigned variant = 0; variant < 8; ++variant)
      if (longTests() || variant == 3 * turn % 8) {
        builds.push_back({portableWithLimbs(8 << variant / 2), 264, compiler});
        if (variant % 2 == 1)
          builds.back().compiler.emplace_back("-DATOMC_NARROW_MULTIPLY");
      }
    ++turn;
  }
  builds.push_back({portableWithLimbs(32), 64, {ATOMC_CLANG, "-O2", "-DATOMC_MULTIPLIER=0"}});
  return builds;
}

TEST(Memcheck, PortableIsClean) {
  for (const Build &build : portableBuilds())
    expectClean(build);
}

TEST(Memcheck, HostIsClean) {
  // valgrind runs the optional instructions, but hides some from CPUID.
  for (const unsigned features : hostFeatureSets())
    for (const unsigned bits : {256, 1088})
      expectClean({target::findTarget("host"),
                   bits,
                   {"gcc", "-O1", "-DATOMC_FEATURES=" + std::to_string(features)}});
}

TEST(Memcheck, CatchesASecretAddress) {
  EXPECT_EQ(memcheck({target::findTarget("host"), 256, {"gcc"}}, true).status, leakStatus);
}

/// Runs one function on a stack of its own, to see what it leaves there.
class StackProbe {
public:
  StackProbe(const LoadedRuntime &runtime, const std::string &name)
      : runtime(runtime), name(name), function(runtime.function(name)),
        wipeStack(runtime.function("wipe_stack")) {}

  /// The stack below the caller, without the part that was never reached.
  std::vector<std::uint8_t> residue(unsigned seed, bool wipe) {
    std::ranges::generate(data, std::mt19937_64(seed));
    runtime.call("setup", context.data(), data.data());
    std::ranges::fill(stack, paint);
    wiping = wipe;
    running = this;
    // The registers that the probe starts with, and saves on its stack, are the same each time.
    static ucontext_t start;
    [[maybe_unused]] static const int captured = getcontext(&start);
    ucontext_t probe = start;
    probe.uc_stack = {.ss_sp = stack.data(), .ss_size = stack.size()};
    probe.uc_link = &caller;
    makecontext(&probe, run, 0);
    swapcontext(&caller, &probe);
    return {std::ranges::find_if(stack, [](std::uint8_t byte) { return byte != paint; }),
            stack.end()};
  }

private:
  static void run() {
    const StackProbe &self = *running;
    const auto data = reinterpret_cast<std::uintptr_t>(self.data.data());
    const auto context = reinterpret_cast<std::uintptr_t>(self.context.data());
    const bool takesLength = self.name == "from_integer";
    self.function(data, data + 4096, takesLength ? 1000 : context, context, 0);
    if (self.wiping)
      self.wipeStack(0, 0, 0, 0, 0);
  }

  static constexpr std::uint8_t paint = 0xC3;
  static inline StackProbe *running = nullptr;
  const LoadedRuntime &runtime;
  std::string name;
  LoadedRuntime::Function *function;
  LoadedRuntime::Function *wipeStack;
  bool wiping = false;
  ucontext_t caller{};
  std::vector<std::uint64_t> data = std::vector<std::uint64_t>(1024);
  std::vector<std::uint64_t> context = std::vector<std::uint64_t>(1024);
  std::vector<std::uint8_t> stack = std::vector<std::uint8_t>(65536);
};

TEST(Stack, StaysInItsBoundAndIsWiped) {
  std::vector<Build> builds = portableBuilds();
  for (const unsigned features : hostFeatureSets())
    builds.push_back({target::findTarget("host"),
                      8192,
                      {"gcc", "-DATOMC_FEATURES=" + std::to_string(features)}});
  for (const Build &build : builds) {
    const LoadedRuntime runtime(build);
    bool leavesSecrets = false;
    for (const char *name : {"sqr", "invert", "from_integer"}) {
      SCOPED_TRACE(testing::Message() << name << " of " << build);
      StackProbe probe(runtime, name);
      EXPECT_LE(probe.residue(1, false).size(), runtime.layout.stackBytes);
      leavesSecrets |= probe.residue(1, false) != probe.residue(2, false);
      EXPECT_EQ(probe.residue(1, true), probe.residue(2, true));
      EXPECT_LE(probe.residue(1, true).size(),
                runtime.layout.stackBytes + runtime.layout.wipeOverheadBytes);
    }
    EXPECT_TRUE(leavesSecrets) << "the probe sees nothing to wipe in " << build;
  }
}

} // namespace
} // namespace atomc::test
