// Every microcontroller's kernels against GMP. The simulator also holds them to the C ABI, and
// interrupts them all the time.
#include "tests/simulated/simulation.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

namespace atomc::test {
namespace {

using target::Kernel;
using target::Optimize;

/// The arguments that the addresses of a call may depend on: pointers, and the count of a table.
std::string publicPart(const KernelCall &call) {
  std::string text = call.name;
  bool seenSize = false;
  for (const auto &[kind, value] : call.arguments) {
    if (kind == KernelArgument::Pointer || (kind == KernelArgument::Size && !seenSize))
      text += " " + std::to_string(value);
    seenSize = seenSize || kind == KernelArgument::Size;
  }
  return text;
}

class Kernels : public testing::TestWithParam<std::tuple<std::string, Optimize>> {
protected:
  void SetUp() override {
    if (!canSimulate(chip))
      GTEST_SKIP() << "needs " << chip.microcontroller->simulatorPackage;
  }

  void checkSize(unsigned bits, unsigned cases, const std::vector<Kernel> &needed = allKernels()) {
    SCOPED_TRACE(std::to_string(bits) + " bits");
    SimulatedKernels kernels(chip, bits, std::get<Optimize>(GetParam()), needed);
    ASSERT_GE(kernels.set().limbs * chip.limbBits, bits);
    unsigned deepestStack = 0;
    std::map<std::string, std::string> traces;
    const auto inspect = [&](const KernelCall &call, const simulator::Outcome &outcome) {
      deepestStack = std::max(deepestStack, outcome.stackBytes);
      const std::string trace = outcome.instructionDigest + " " + outcome.dataDigest;
      EXPECT_EQ(traces.emplace(publicPart(call), trace).first->second, trace)
          << "the addresses of " << call.name << " depend on a secret";
    };
    const simulator::Call options{
        .stepLimit = 200'000'000, .interruptEvery = bits <= 1024 ? 1U : 97U, .digest = true};
    for (const Kernel kernel : needed)
      EXPECT_EQ(kernels.check(kernel, cases, options, inspect), "");
    EXPECT_EQ(deepestStack, kernels.set().stackBytes);
  }

  const target::Target &chip = target::findTarget(std::get<std::string>(GetParam()));
};

TEST_P(Kernels, MatchGmpAtCommonSizes) {
  for (const unsigned bits : {1, 96, 160, 192, 255, 448, 521})
    checkSize(bits, 12);
  checkSize(1024, 6);
  checkSize(2048, 2);
}

TEST_P(Kernels, StandAlone) {
  for (const Kernel kernel : allKernels())
    checkSize(256, 2, {kernel});
}

TEST_P(Kernels, MatchGmpAtEveryLimbCount) {
  if (!longTests())
    GTEST_SKIP() << "a long test";
  for (unsigned limbs = 1; limbs <= 64; ++limbs)
    checkSize(limbs * chip.limbBits, 60);
}

TEST_P(Kernels, MatchGmpAtLargeSizes) {
  if (!longTests())
    GTEST_SKIP() << "a long test";
  for (const unsigned bits : {640, 768, 896, 1025, 1280, 1536, 1792, 2049, 2560, 3072})
    checkSize(bits, 16);
  for (const unsigned bits : {3073, 4080, 4096, 4112, 8200, 16384})
    checkSize(bits, 3);
}

INSTANTIATE_TEST_SUITE_P(Simulated, Kernels,
                         testing::Combine(testing::ValuesIn(chipNames),
                                          testing::Values(Optimize::Speed, Optimize::Size)),
                         [](const auto &instance) {
                           const bool speed = std::get<Optimize>(instance.param) == Optimize::Speed;
                           return identifierFor(std::get<std::string>(instance.param)) +
                                  (speed ? "_speed" : "_size");
                         });

} // namespace
} // namespace atomc::test
