// The cost and the portability of the kernels. Their results are checked with those of the other
// microcontrollers.
#include "tests/cortex-m/program.h"
#include "tests/support/kernel_cases.h"

#include <gtest/gtest.h>

namespace atomc::test {
namespace {

using simulator::Bytes;
using simulator::Integer;
using simulator::Pointer;
using target::Kernel;
using target::Optimize;

std::string generate(Core core, unsigned bits, Optimize optimize,
                     const std::vector<Kernel> &needed = allKernels()) {
  return targetOf(core)
      .isa()
      .generateKernels({"k_", bits, optimize, {needed.begin(), needed.end()}})
      .assembly;
}

struct Budget {
  Core core;
  unsigned bits;
  /// Instructions. The table of `gather` has 16 entries.
  std::uint64_t mul, sqr, add, gather;
};

TEST(CortexKernels, StayWithinTheirInstructionCounts) {
  for (const Budget budget : {Budget{Core::M4, 256, 297, 285, 59, 259},
                              {Core::M4, 1024, 3171, 2638, 185, 1006},
                              {Core::M4, 2048, 11983, 9528, 392, 2002},
                              {Core::M0, 256, 3105, 2882, 85, 758},
                              {Core::M0, 1024, 33700, 27523, 289, 2486}}) {
    SCOPED_TRACE(targetOf(budget.core).name + " at " + std::to_string(budget.bits));
    ThumbProgram program(budget.core, generate(budget.core, budget.bits, Optimize::Speed));
    const Pointer result{0}, table{1};
    const auto count = [&](const std::string &name, std::vector<simulator::Argument> arguments) {
      const std::vector buffers{Bytes(budget.bits / 8), Bytes(16 * budget.bits / 8)};
      return program.call({"k_" + name, buffers, std::move(arguments)}).instructions;
    };
    EXPECT_LE(count("mul", {result, table, table, table}), budget.mul);
    EXPECT_LE(count("sqr", {result, table, table}), budget.sqr);
    EXPECT_LE(count("add", {result, table, table, table}), budget.add);
    EXPECT_LE(count("gather", {result, table, Integer{16}, Integer{3}}), budget.gather);
  }
}

TEST(CortexKernels, StayWithinTheirFlash) {
  for (const Core core : {Core::M0, Core::M4}) {
    EXPECT_LE(ThumbProgram(core, generate(core, 1024, Optimize::Speed)).flashBytes(), 7000U);
    EXPECT_LE(ThumbProgram(core, generate(core, 1024, Optimize::Size)).flashBytes(), 1200U);
  }
}

TEST(CortexKernels, EachBringsWhatItCallsAndNoMore) {
  for (const Core core : {Core::M0, Core::M4}) {
    for (const Kernel kernel : {Kernel::Mul, Kernel::Sqr, Kernel::Gather}) {
      const std::string assembly = generate(core, 256, Optimize::Speed, {kernel});
      EXPECT_NO_THROW(ThumbProgram(core, assembly));
      EXPECT_EQ(assembly.find("k_cswap"), std::string::npos);
      EXPECT_EQ(assembly.find("k_sqr") != std::string::npos, kernel == Kernel::Sqr);
    }
  }
}

TEST(CortexKernels, LinkWithHardFloatCode) {
  const ScratchFolder folder;
  folder.write("kernels.S", generate(Core::M4, 256, Optimize::Speed));
  folder.write("user.c",
               "int k_is_zero(int *); float f(int *a, float x) { return k_is_zero(a) * x; }");
  EXPECT_NO_THROW(linkImage(Core::M4, folder, {"-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"}));
}

std::map<std::string, std::uint32_t> layoutOf(const simulator::Image &image) {
  std::map<std::string, std::uint32_t> addresses;
  for (const simulator::Symbol &symbol : image.symbols)
    if (symbol.name.starts_with("k_"))
      addresses[symbol.name] = symbol.address;
  return addresses;
}

/// The squarings jump a computed distance into their code, so every width has to be the same.
TEST(CortexKernels, ClangLaysThemOutAsGnuDoes) {
  const std::pair<unsigned, Optimize> shapes[] = {
      {521, Optimize::Speed}, {16384, Optimize::Speed}, {1024, Optimize::Size}};
  for (const Core core : {Core::M0, Core::M4}) {
    for (const auto &[bits, optimize] : shapes) {
      const target::Target &chip = targetOf(core);
      const ScratchFolder gnu, clang;
      gnu.write("kernels.S", generate(core, bits, optimize));
      runOrThrow({"clang-19", "--target=" + chip.isa().triple, "-mcpu=" + chip.cpu, "-Werror", "-c",
                  gnu.path("kernels.S"), "-o", clang.path("kernels.o")});
      EXPECT_EQ(layoutOf(linkImage(core, gnu)),
                layoutOf(linkImage(core, clang, {clang.path("kernels.o")})))
          << chip.name << " at " << bits;
    }
  }
}

} // namespace
} // namespace atomc::test
