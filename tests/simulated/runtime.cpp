// The runtime's C under the cross compilers, where int may have 16 bits and a wide product may be a
// library call: right results, one sequence of addresses, and nothing left on the stack.
#include "arithmetic/runtime.h"
#include "tests/simulated/simulation.h"

#include <gtest/gtest.h>

namespace atomc::test {
namespace {

constexpr unsigned bytes = 9;

const char *const program = R"(
/* x = -1 / x^2 */
__attribute__((noinline)) static void work(uint8_t *x, const uint8_t *modulus) {
  atomc_context ctx;
  atomc_limb table[2][ATOMC_LIMBS];
  atomc_limb a[ATOMC_LIMBS];
  ATOMC_FN(setup)(&ctx, modulus);
  ATOMC_FN(from_integer)(table[0], x, ATOMC_BYTES, &ctx);
  ATOMC_FN(from_bytes)(table[1], x, &ctx);
  ATOMC_FN(gather)(a, table[0], 2, x[0] & 1, &ctx.modulus);
  ATOMC_FN(sqr)(a, a, &ctx.modulus);
  ATOMC_FN(negate)(a, a, &ctx);
  ATOMC_FN(to_bytes)(x, a, (atomc_limb)~ATOMC_FN(invert)(a, a, &ctx), &ctx);
}

void run(uint8_t *x, const uint8_t *modulus) {
  work(x, modulus);
  ATOMC_FN(wipe_stack)();
  /* No tail call: the wipe must start where the worker did. */
  __asm__ volatile("");
}
)";

void check(const target::Target &target, target::Target chip, const std::string &level) {
  SCOPED_TRACE(target.name + " " + level + ", limbs of " + std::to_string(target.limbBits));
  const arithmetic::Runtime runtime = arithmetic::instantiateRuntime(
      target, {.prefix = "rt_",
               .modulusBits = 8 * bytes,
               .calls = {"setup", "from_integer", "from_bytes", "gather", "sqr", "negate", "invert",
                         "to_bytes", "wipe_stack"}});
  const unsigned workerBytes =
      (runtime.contextLimbs + 3 * runtime.limbs) * target.limbBits / 8 + 48;
  const unsigned wipeBytes = workerBytes + runtime.stackBytes;
  const ScratchFolder folder;
  folder.write("arith.h", runtime.header);
  folder.write("kernels.S", arithmetic::runtimeAssembly(runtime, wipeBytes));
  std::vector<std::string> &flags = chip.microcontroller->imageFlags;
  flags.insert(flags.end(), {level, "-std=gnu99", "-I", folder.path(), folder.path("kernels.S")});
  if (!target.isa().generateKernels)
    flags.emplace_back("-lgcc");
  Simulation simulation(chip, "runtime.c",
                        arithmetic::runtimeSource(runtime, "arith.h", wipeBytes) + program);

  std::set<std::string> traces;
  std::set<simulator::Bytes> residues;
  const mpz_class full = (mpz_class(1) << 8 * bytes) - 1;
  const std::pair<mpz_class, mpz_class> cases[] = {{full - 1, full},
                                                   {0, 1},
                                                   {mpz_class("0x8badf00d1234567891"), 1000003},
                                                   {full / 3, full - 92}};
  for (const auto &[x, n] : cases) {
    const simulator::Outcome outcome =
        simulation.client().call({.function = "run",
                                  .buffers = {bigEndian(x, 8 * bytes), bigEndian(n, 8 * bytes)},
                                  .arguments = {simulator::Pointer{0}, simulator::Pointer{1}},
                                  .digest = true,
                                  .returnStack = true});
    mpz_class expected = -x * x;
    ASSERT_TRUE(mpz_invert(expected.get_mpz_t(), expected.get_mpz_t(), n.get_mpz_t()));
    EXPECT_EQ(outcome.buffers[0], bigEndian(expected, 8 * bytes));
    traces.insert(outcome.instructionDigest + outcome.dataDigest);
    residues.insert(outcome.stack);
  }
  EXPECT_EQ(traces.size(), 1U);
  EXPECT_EQ(residues.size(), 1U);
}

class CrossCompiledRuntime : public testing::TestWithParam<std::string> {
protected:
  void SetUp() override {
    if (!canSimulate(chip))
      GTEST_SKIP() << "needs " << chip.microcontroller->simulatorPackage;
  }

  const target::Target &chip = target::findTarget(GetParam());
};

TEST_P(CrossCompiledRuntime, OverAssemblyKernels) {
  for (const char *level : {"-O0", "-O2", "-Os"})
    check(chip, chip, level);
}

TEST_P(CrossCompiledRuntime, OverPortableKernels) {
  const std::vector<const char *> levels{"-O3", "-O0", "-Os", "-O2", "-O1"};
  for (unsigned size = 0; size < (longTests() ? 4 : 3); ++size)
    for (const char *level : longTests() ? levels : std::vector{levels[size]}) {
      target::Target portable = target::findTarget("portable");
      portable.limbBits = 8 << size;
      check(portable, chip, level);
    }
}

INSTANTIATE_TEST_SUITE_P(Chips, CrossCompiledRuntime,
                         testing::Values("avr", "cortex-m0", "cortex-m4"));

} // namespace
} // namespace atomc::test
