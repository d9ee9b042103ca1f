#pragma once

#include "targets/chips/target.h"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

/// Checks any implementation of runtime/include/kernels.h against GMP, natively or in a simulator.
namespace atomc::test {

struct KernelShape {
  unsigned limbBits = 0;
  unsigned limbs = 0;
  unsigned inverseLimbs = 1;
  std::uint64_t features = 0;
  /// The most that a table for `gather` may take up.
  unsigned tableBytes = 2048;
  /// For kernels that serve one modulus alone.
  std::optional<mpz_class> modulus;
};

struct KernelArgument {
  /// A pointer is an offset into the call's memory, and a multiple of the limb size.
  enum Kind { Pointer, Limb, Size } kind;
  std::uint64_t value;
};

struct KernelCall {
  target::Kernel kernel;
  /// The function's name in kernels.h.
  std::string name;
  /// In the order of its parameters.
  std::vector<KernelArgument> arguments;
  /// Little-endian operands, with guard bytes between them.
  std::vector<std::uint8_t> memory;
};

/// Places the memory anywhere, calls the kernel, and copies the memory back. Returns the result
/// register, of which only the low limb is read, and only if the kernel has a result.
using KernelCaller = std::function<std::uint64_t(KernelCall &)>;

const std::vector<target::Kernel> &allKernels();

/// Makes `cases` calls on edge-case and random operands, aliased in every allowed way, and compares
/// the result and all of the memory. Returns the first failure, or an empty string.
std::string checkKernel(target::Kernel kernel, const KernelShape &shape, const KernelCaller &caller,
                        unsigned cases, std::uint64_t seed = 1);

} // namespace atomc::test
