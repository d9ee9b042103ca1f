// Cycle counts on the ATmega2560 are exact, so the kernels are held to what they have reached.
#include "tests/simulated/simulation.h"

#include <gtest/gtest.h>

namespace atomc::test {
namespace {

using target::Kernel;
using target::Optimize;

class AvrKernels : public testing::Test {
protected:
  void SetUp() override {
    if (!canSimulate(avr))
      GTEST_SKIP() << "needs libsimavr-dev";
  }

  const target::Target &avr = target::findTarget("avr");
};

std::uint64_t cyclesOf(SimulatedKernels &kernels, Kernel kernel) {
  std::uint64_t cycles = 0;
  EXPECT_EQ(kernels.check(kernel, 1, {},
                          [&](const KernelCall &, const simulator::Outcome &outcome) {
                            cycles = outcome.cycles;
                          }),
            "");
  return cycles;
}

TEST_F(AvrKernels, StayFastAndSmall) {
  struct Budget {
    unsigned bits;
    Optimize optimize;
    unsigned mulCycles, sqrCycles, flashBytes, stackBytes;
  };
  for (const Budget &budget : std::vector<Budget>{
           {256, Optimize::Speed, 11961, 10193, 10846, 191},
           {512, Optimize::Speed, 40757, 34954, 12872, 377},
           {1024, Optimize::Speed, 134658, 116226, 14072, 739},
           {2048, Optimize::Speed, 433250, 375955, 15592, 1453},
           {1024, Optimize::Size, 274208, 213414, 694, 158},
       }) {
    SCOPED_TRACE(std::to_string(budget.bits) + " bits");
    SimulatedKernels kernels(avr, budget.bits, budget.optimize);
    EXPECT_LE(cyclesOf(kernels, Kernel::Mul), budget.mulCycles);
    EXPECT_LE(cyclesOf(kernels, Kernel::Sqr), budget.sqrCycles);
    EXPECT_LE(kernels.flashBytes(), budget.flashBytes);
    EXPECT_LE(kernels.set().stackBytes, budget.stackBytes);
  }
}

TEST_F(AvrKernels, AssembleAlikeWithClang) {
  const std::set<Kernel> all(allKernels().begin(), allKernels().end());
  for (const unsigned bits : {521, 1024, 4096}) {
    const ScratchFolder folder;
    folder.write("k.S", avr.generateKernels({"k_", bits, Optimize::Speed, all}).assembly);
    const auto machineCode = [&](std::vector<std::string> command) {
      command.insert(command.end(),
                     {"-mmcu=atmega2560", "-c", folder.path("k.S"), "-o", folder.path("k.o")});
      runOrThrow(command);
      runOrThrow({"avr-gcc", "-mmcu=atmega2560", "-nostdlib", folder.path("k.o"), "-o",
                  folder.path("k.elf")});
      return runOrThrow({"avr-objdump", "-s", "-j", ".text", folder.path("k.elf")});
    };
    EXPECT_TRUE(machineCode({"avr-gcc"}) == machineCode({ATOMC_CLANG, "--target=avr"})) << bits;
  }
}

} // namespace
} // namespace atomc::test
