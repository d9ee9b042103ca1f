#include "tests/runtime/build.h"
#include "tests/support/kernel_cases.h"

#include <gtest/gtest.h>

#include <cstring>

namespace atomc::test {
namespace {

using target::Kernel;

KernelCaller nativeCaller(const SharedLibrary &library) {
  return [&library](KernelCall &call) {
    // Aligned for limbs, and no better.
    std::vector<std::uint64_t> storage(call.memory.size() / 8 + 2);
    auto *memory = reinterpret_cast<std::uint8_t *>(storage.data() + 1);
    std::memcpy(memory, call.memory.data(), call.memory.size());
    std::vector<std::uint64_t> words;
    words.reserve(5);
    for (const auto &[kind, value] : call.arguments)
      words.push_back(kind == KernelArgument::Pointer
                          ? reinterpret_cast<std::uintptr_t>(memory + value)
                          : value);
    words.resize(5);
    const std::uint64_t result = library.function<LoadedRuntime::Function>("rt_" + call.name)(
        words[0], words[1], words[2], words[3], words[4]);
    std::memcpy(call.memory.data(), memory, call.memory.size());
    return result;
  };
}

void checkAll(const SharedLibrary &library, const KernelShape &shape) {
  for (const Kernel kernel : allKernels()) {
    const unsigned cases = kernel == Kernel::Mul || kernel == Kernel::Sqr ? 400 : 40;
    EXPECT_EQ(checkKernel(kernel, shape, nativeCaller(library), longTests() ? 5 * cases : cases),
              "");
  }
}

/// The sample, or for a long test every count up to 64 as well.
std::set<unsigned> limbCounts(std::set<unsigned> sample) {
  for (unsigned limbs = 1; longTests() && limbs <= 64; ++limbs)
    sample.insert(limbs);
  return sample;
}

TEST(Kernels, PortableMatchGmp) {
  for (const unsigned limbBits : {8, 16, 32, 64})
    for (const unsigned limbs : limbCounts({1, 5}))
      for (const std::string multiply : {"-UATOMC_NARROW_MULTIPLY", "-DATOMC_NARROW_MULTIPLY",
                                         "-DATOMC_MULTIPLIER=0", "-U__SIZEOF_INT128__"}) {
        if (multiply.ends_with("INT128__") && limbBits != 64)
          continue;
        const Build build{portableWithLimbs(limbBits), limbs * limbBits, {"gcc", multiply}};
        SCOPED_TRACE(build);
        checkAll(LoadedRuntime(build).library, {limbBits, limbs});
      }
}

TEST(Kernels, HostMatchGmp) {
  const target::Target &host = target::findTarget("host");
  if (!host.isa().generateKernels)
    GTEST_SKIP() << "this host uses the portable kernels";
  const std::vector<unsigned> featureSets = hostFeatureSets();
  for (const unsigned limbs : limbCounts({1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11,  12,
                                          13, 15, 16, 17, 23, 24, 32, 33, 48, 64, 129, 256})) {
    const target::KernelSet kernels = host.isa().generateKernels(
        {"rt_", 64 * limbs, target::Optimize::Speed, {allKernels().begin(), allKernels().end()}});
    const ScratchFolder folder;
    folder.write("kernels.S", kernels.assembly);
    const SharedLibrary library(folder, {limbs % 5 == 4 ? ATOMC_CLANG : "gcc"});
    for (const unsigned features : featureSets) {
      SCOPED_TRACE("features " + std::to_string(features));
      checkAll(library, {64, kernels.limbs, kernels.inverseLimbs, features, 8192});
    }
  }
}

TEST(Kernels, CheckerCatchesWrongResultsAndStrayStores) {
  const LoadedRuntime runtime({portableWithLimbs(32), 96, {"gcc"}});
  const KernelCaller right = nativeCaller(runtime.library);
  const auto flipping = [&](unsigned offset) {
    return [&right, offset](KernelCall &call) {
      const std::uint64_t result = right(call);
      call.memory[call.arguments[0].value + offset] ^= 1;
      return result;
    };
  };
  const auto halfMask = [&](KernelCall &call) { return right(call) & 1; };
  EXPECT_NE(checkKernel(Kernel::Mul, {32, 3}, flipping(11), 1), "");
  EXPECT_NE(checkKernel(Kernel::Mul, {32, 3}, flipping(12), 1), "");
  EXPECT_NE(checkKernel(Kernel::AddLimbs, {32, 3}, halfMask, 40), "");
}

} // namespace
} // namespace atomc::test
