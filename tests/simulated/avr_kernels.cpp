// Cycle counts on the ATmega2560 are exact, so the kernels are held to what they have reached.
#include "tests/simulated/simulation.h"

#include <gmpxx.h>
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
           {256, Optimize::Speed, 11742, 9911, 10246, 155},
           {512, Optimize::Speed, 39511, 33652, 12134, 377},
           {1024, Optimize::Speed, 131041, 112445, 13160, 739},
           {1041, Optimize::Speed, 142982, 124386, 14394, 755},
           {2048, Optimize::Speed, 421253, 363470, 14650, 1453},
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

// Each length of tail, with odd and even leaves, and within and beyond the reach of a displacement.
TEST_F(AvrKernels, MatchGmpWithATail) {
  for (const unsigned bytes : {35, 41, 66, 75, 131}) {
    SimulatedKernels kernels(avr, 8 * bytes, Optimize::Speed);
    EXPECT_EQ(kernels.set().limbs, bytes);
    for (const Kernel kernel : allKernels())
      EXPECT_EQ(kernels.check(kernel, kernel == Kernel::Mul ? 40 : 6, {}, [](auto &, auto &) {}),
                "");
  }
}

TEST_F(AvrKernels, LeaveTheDriverRoomInTheFlash) {
  for (const char *schedule : {"fixed_window", "square_always_rtl"}) {
    const auto flashBytes = [&](const char *optimize, const char *protect) {
      return compileAndLoad(avr, {schedule, "--bits=1024", optimize, protect})
          .client()
          .greeting()
          .flashBytes;
    };
    EXPECT_LT(flashBytes("--optimize=speed", "--protect=flow"), 16 * 1024U) << schedule;
    EXPECT_LT(flashBytes("--optimize=size", "--protect=flow"), 3 * 1024U) << schedule;
    EXPECT_LT(flashBytes("--optimize=speed", "--protect=power"), 20 * 1024U) << schedule;
    EXPECT_LT(flashBytes("--optimize=size", "--protect=power"), 7 * 1024U) << schedule;
  }
}

simulator::Bytes littleEndian(const mpz_class &number, unsigned bytes) {
  simulator::Bytes out(bytes);
  mpz_export(out.data(), nullptr, -1, 1, 0, 0, number.get_mpz_t());
  return out;
}

// The reduction estimates the top of q * n. It is furthest off when both start with all ones, which
// random operands never give for q, and exact when little follows their first bytes.
TEST_F(AvrKernels, ReduceAtTheExtremesOfTheEstimate) {
  gmp_randclass random(gmp_randinit_mt);
  for (const unsigned bits : {144, 256, 1024, 2304, 3072}) {
    SimulatedKernels kernels(avr, bits, Optimize::Speed, {Kernel::Mul});
    const unsigned bytes = kernels.set().limbs, lowBits = 4 * bytes - 24;
    const mpz_class radix = mpz_class(1) << 8 * bytes;
    for (unsigned i = 0; i < 8; ++i) {
      const auto extreme = [&]() -> mpz_class {
        const mpz_class low = random.get_z_bits(lowBits);
        return i % 2 == 0 ? mpz_class(radix - 1 - low) : mpz_class(radix / 2 + low);
      };
      const mpz_class n = extreme() | 1, q = extreme(), a = radix - q * n % radix;
      mpz_class inverse = -n;
      mpz_invert(inverse.get_mpz_t(), inverse.get_mpz_t(), radix.get_mpz_t());
      using simulator::Pointer;
      const simulator::Outcome outcome =
          kernels.client().call({.function = "kernel_mul",
                                 .buffers = {littleEndian(a, bytes), littleEndian(1, bytes),
                                             littleEndian(n + inverse * radix, 2 * bytes + 1)},
                                 .arguments = {Pointer{0}, Pointer{0}, Pointer{1}, Pointer{2}}});
      EXPECT_EQ(outcome.buffers[0], littleEndian((a + q * n) / radix % n, bytes)) << bits;
    }
  }
}

TEST_F(AvrKernels, AssembleAlikeWithClang) {
  const std::set<Kernel> all(allKernels().begin(), allKernels().end());
  for (const unsigned bits : {521, 1024, 1041, 4096}) {
    const ScratchFolder folder;
    // Clang's empty .text follows its kernels, and is aligned to 4 bytes.
    folder.write("k.S", avr.isa().generateKernels({"k_", bits, Optimize::Speed, all}).assembly +
                            "\t.p2align\t2\n");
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
