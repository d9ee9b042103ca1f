#pragma once

#include "arithmetic/runtime.h"
#include "tests/support/shared_library.h"

namespace atomc::test {

/// The runtime of an arithmetic, compiled as strict C99 and loaded into this process.
class LayeredRuntime {
public:
  /// Ample for any element, context or string.
  using Memory = std::vector<std::uint64_t>;

  /// It can call every function of arith.h and the request's `calls`. A fixed modulus is set up.
  LayeredRuntime(const target::Target &target, arithmetic::RuntimeRequest request,
                 std::vector<std::string> compiler);

  /// Every parameter and result fits an integer register.
  using Function = std::uint64_t(std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t,
                                 std::uint64_t, std::uint64_t);
  Function *function(const std::string &name) const {
    return library_.function<Function>(layout.symbols.at(name));
  }

  /// The context, which starts with the modulus, is the last argument.
  template <typename... Arguments>
  std::uint64_t call(const std::string &name, const Arguments &...arguments) const {
    const std::uint64_t words[6] = {wordOf(arguments)..., wordOf(context)};
    return function(name)(words[0], words[1], words[2], words[3], words[4], words[5]) &
           ~std::uint64_t{0} >> (64 - layout.limbBits);
  }

  void setUp(const mpz_class &modulus);
  Memory element() const { return Memory(layout.limbs + 1); }
  Memory fromNumber(const mpz_class &number) const;
  mpz_class toNumber(const Memory &element) const;

  /// Big-endian.
  static Memory bytesOf(const mpz_class &number, std::size_t length);
  static std::uint64_t wordOf(std::uint64_t word) { return word; }
  static std::uint64_t wordOf(const Memory &memory) {
    return reinterpret_cast<std::uintptr_t>(memory.data());
  }

  const ScratchFolder folder;
  const arithmetic::Runtime layout;
  const unsigned bytes;
  Memory context;

private:
  SharedLibrary library_;
};

/// `portable`, with limbs of this size.
target::Target portableTarget(unsigned limbBits);

} // namespace atomc::test
