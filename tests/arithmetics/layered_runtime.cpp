#include "tests/arithmetics/layered_runtime.h"

namespace atomc::test {
namespace {

arithmetic::Runtime writeRuntime(const ScratchFolder &folder, const target::Target &target,
                                 arithmetic::RuntimeRequest &request) {
  request.prefix = "rt_";
  request.calls.insert({request.fixedModulus ? "setup_fixed" : "setup", "from_bytes", "from_limb",
                        "from_integer", "to_bytes", "negate", "equal", "invert", "add", "sub",
                        "mul", "sqr"});
  if (request.arithmetic.name != "binary")
    request.calls.insert("half");
  arithmetic::Runtime runtime = arithmetic::instantiateRuntime(target, request);
  folder.write("arith.h", runtime.header);
  folder.write("runtime.c", arithmetic::runtimeSource(runtime, "arith.h", runtime.stackBytes));
  if (!runtime.kernels.empty())
    folder.write("kernels.S", arithmetic::runtimeAssembly(runtime, runtime.stackBytes));
  return runtime;
}

std::vector<std::string> withStrictFlags(std::vector<std::string> compiler) {
  compiler.insert(compiler.end(),
                  {"-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror"});
  return compiler;
}

} // namespace

LayeredRuntime::LayeredRuntime(const target::Target &target, arithmetic::RuntimeRequest request,
                               std::vector<std::string> compiler)
    : layout(writeRuntime(folder, target, request)), bytes((request.modulusBits + 7) / 8),
      context(layout.contextLimbs), library_(folder, withStrictFlags(std::move(compiler))) {
  if (request.fixedModulus)
    call("setup_fixed");
}

void LayeredRuntime::setUp(const mpz_class &modulus) {
  call("setup", context, bytesOf(modulus, bytes));
}

LayeredRuntime::Memory LayeredRuntime::bytesOf(const mpz_class &number, std::size_t length) {
  Memory memory(length / 8 + 1);
  for (std::size_t i = 0; i < length; ++i)
    reinterpret_cast<std::uint8_t *>(memory.data())[length - 1 - i] =
        mpz_class((number >> 8 * i) & 255).get_ui();
  return memory;
}

LayeredRuntime::Memory LayeredRuntime::fromNumber(const mpz_class &number) const {
  Memory result = element();
  call("from_bytes", result, bytesOf(number, bytes));
  return result;
}

mpz_class LayeredRuntime::toNumber(const Memory &element) const {
  const Memory memory = bytesOf(0, bytes);
  call("to_bytes", memory, element, 0);
  mpz_class number;
  mpz_import(number.get_mpz_t(), bytes, 1, 1, 1, 0, memory.data());
  return number;
}

target::Target portableTarget(unsigned limbBits) {
  target::Target portable = target::findTarget("portable");
  portable.limbBits = limbBits;
  return portable;
}

} // namespace atomc::test
