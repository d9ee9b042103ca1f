#include "tests/fields/field_build.h"

#include "arithmetic/binary_field.h"
#include "support/number.h"

#include <algorithm>

namespace atomc::test {
namespace {

const char *const fieldProgram = R"(
#include "arith.h"

void set_up(atomc_context *ctx) {
  FIELD_setup_fixed(ctx);
}

unsigned run(uint8_t *x, const uint8_t *y, size_t operation, size_t place) {
  atomc_context ctx;
  atomc_limb numbers[4][ATOMC_LIMBS];
  atomc_limb *r = numbers[place], *a = numbers[1], *b = numbers[2];
  atomc_limb mask = 0, difference = 0;
  set_up(&ctx);
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    ((volatile atomc_limb *)r)[i] = (atomc_limb)~0xA5u;
  FIELD_from_bytes(a, x, &ctx);
  FIELD_from_bytes(b, y, &ctx);
  if (operation == 0) FIELD_mul(r, a, b, &ctx.modulus);
  if (operation == 1) FIELD_sqr(r, a, &ctx.modulus);
  if (operation == 2) FIELD_add(r, a, b, &ctx.modulus);
  if (operation == 3) FIELD_sub(r, a, b, &ctx.modulus);
  if (operation == 4) FIELD_negate(r, a, &ctx);
  if (operation == 5) mask = FIELD_invert(r, a, &ctx);
  if (operation == 6) mask = FIELD_equal(a, b, &ctx), r = a;
  if (operation == 7) FIELD_from_integer(r, x, ATOMC_BYTES, &ctx);
  FIELD_to_bytes(x, r, 0, &ctx);
  FIELD_from_bytes(numbers[3], x, &ctx);
  for (size_t i = 0; i < ATOMC_LIMBS; i++)
    numbers[3][i] ^= r[i];
  difference = FIELD_is_zero(numbers[3]);
  return (unsigned)((mask & 1u) | (difference & 2u));
}
)";

const char *const memcheckProgram = R"(
#include "arith.h"
#include <valgrind/memcheck.h>

unsigned run(uint8_t *x, const uint8_t *y, size_t operation, size_t place);

int main(int argc, char **argv) {
  static uint8_t x[ATOMC_BYTES], y[ATOMC_BYTES + 1];
  (void)argv;
  for (size_t operation = 0; operation < 8; operation++) {
    VALGRIND_MAKE_MEM_UNDEFINED(x, sizeof x);
    VALGRIND_MAKE_MEM_UNDEFINED(y, sizeof y);
    run(x, y + (argc > 1 ? y[0] & 1 : 0), operation, 0);
  }
  return 0;
}
)";

std::vector<std::string> nativeCompiler(const FieldBuild &build) {
  std::vector<std::string> command = build.flags;
  if (command.empty())
    command = {"gcc"};
  if (build.limbBits != 0)
    command.push_back("-DATOMC_LIMB_BITS=" + std::to_string(build.limbBits));
  command.insert(command.end(),
                 {"-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror"});
  return command;
}

} // namespace

mpz_class powersOfTwo(const std::vector<int> &exponents, long constant) {
  mpz_class sum = constant;
  for (const int exponent : exponents)
    sum += mpz_class(exponent < 0 ? -1 : 1) << std::abs(exponent);
  return sum;
}

const NamedModuli &standardPrimes() {
  static const NamedModuli primes{{"P-192", powersOfTwo({192, -64}, -1)},
                                  {"P-224", powersOfTwo({224, -96}, 1)},
                                  {"P-256", powersOfTwo({256, -224, 192, 96}, -1)},
                                  {"secp256k1", powersOfTwo({256, -32}, -977)},
                                  {"2^255-19", powersOfTwo({255}, -19)},
                                  {"P-384", powersOfTwo({384, -128, -96, 32}, -1)},
                                  {"P-521", powersOfTwo({521}, -1)}};
  return primes;
}

const NamedModuli &standardPolynomials() {
  static const NamedModuli polynomials{{"B-163", powersOfTwo({163, 7, 6, 3}, 1)},
                                       {"B-233", powersOfTwo({233, 74}, 1)},
                                       {"B-283", powersOfTwo({283, 12, 7, 5}, 1)},
                                       {"B-571", powersOfTwo({571, 10, 5, 2}, 1)}};
  return polynomials;
}

unsigned FieldBuild::bits() const {
  return bitLength(modulus) - (binary ? 1 : 0);
}

arithmetic::Runtime FieldBuild::write(const ScratchFolder &folder) const {
  arithmetic::RuntimeRequest request{.prefix = "rt_",
                                     .modulusBits = bits(),
                                     .optimize = optimize,
                                     .calls = {"setup_fixed", "from_bytes", "from_integer",
                                               "to_bytes", "mul", "sqr", "add", "sub", "negate",
                                               "invert", "equal", "is_zero"},
                                     .anyLimbSize = limbBits != 0};
  std::string macros;
  if (binary) {
    request.arithmetic.layers = {
        [&](const arithmetic::LayerRequest &layer) { return binaryFieldLayer(modulus, layer); }};
  } else {
    request.calls.insert("half");
    if (specialised)
      request.fixedModulus = modulus;
  }
  if (!binary && !specialised) {
    request.calls.erase("setup_fixed");
    request.calls.insert("setup");
    macros = "#define FIELD_setup_fixed(ctx) rt_setup(ctx, (const uint8_t[]){";
    for (const std::uint8_t byte : bigEndian(modulus, bits()))
      macros += std::to_string(byte) + ',';
    macros += "})\n";
  }
  arithmetic::Runtime runtime = instantiateRuntime(target::findTarget(target), request);
  for (const auto &[name, symbol] : runtime.symbols)
    macros += "#define FIELD_" + name + ' ' + symbol + '\n';
  folder.write("arith.h", runtime.header);
  folder.write("runtime.c", runtimeSource(runtime, "arith.h", 0) + macros + fieldProgram);
  if (!runtime.kernels.empty())
    folder.write("kernels.S", runtime.kernels);
  return runtime;
}

std::ostream &operator<<(std::ostream &stream, const FieldBuild &build) {
  stream << build.target << (build.binary ? ", polynomial " : ", modulus ") << toHex(build.modulus);
  if (build.limbBits != 0)
    stream << ", limbs of " << build.limbBits;
  for (const std::string &flag : build.flags)
    stream << ' ' << flag;
  return stream;
}

LoadedField::LoadedField(FieldBuild chosen) : build(std::move(chosen)) {
  target::Target target = target::findTarget(build.target);
  if (!target.microcontroller) {
    runtime = build.write(folder_);
    library_ = std::make_unique<SharedLibrary>(folder_, nativeCompiler(build));
    return;
  }
  std::vector<std::string> &flags = target.microcontroller->imageFlags;
  flags.emplace_back("-std=gnu99");
  flags.insert(flags.end(), build.flags.begin(), build.flags.end());
  simulation_ = std::make_unique<Simulation>(
      target, [&](const ScratchFolder &folder) { runtime = build.write(folder); });
}

std::uint64_t LoadedField::call(const std::string &symbol, KernelCall &kernelCall,
                                simulator::Call options, simulator::Outcome &outcome) {
  std::vector<std::uint8_t> &memory = kernelCall.memory;
  if (simulation_) {
    options.function = symbol;
    options.buffers = {memory};
    options.resultBytes = 1;
    for (const auto &[kind, value] : kernelCall.arguments)
      if (kind == KernelArgument::Pointer)
        options.arguments.emplace_back(simulator::Pointer{0, static_cast<unsigned>(value)});
      else
        options.arguments.emplace_back(simulator::Integer{value});
    outcome = simulation_->client().call(options);
    memory = outcome.buffers[0];
    return outcome.result;
  }
  using Word = std::uint64_t;
  std::vector<Word> words;
  words.reserve(4);
  for (const auto &[kind, value] : kernelCall.arguments)
    words.push_back(kind == KernelArgument::Pointer ? reinterpret_cast<Word>(&memory[value])
                                                    : value);
  words.resize(4);
  return library_->function<Word(Word, Word, Word, Word)>(symbol)(words[0], words[1], words[2],
                                                                  words[3]);
}

LoadedField::Result LoadedField::run(Operation operation, const mpz_class &a, const mpz_class &b,
                                     Place place, simulator::Call options) {
  KernelCall arguments{.memory = bigEndian(a, build.bits())};
  const std::size_t bytes = arguments.memory.size();
  std::ranges::copy(bigEndian(b, build.bits()), std::back_inserter(arguments.memory));
  arguments.arguments = {{KernelArgument::Pointer, 0},
                         {KernelArgument::Pointer, bytes},
                         {KernelArgument::Size, operation},
                         {KernelArgument::Size, place}};
  Result result;
  const std::uint64_t flags = call("run", arguments, std::move(options), result.outcome);
  result.mask = (flags & 1) != 0;
  result.reduced = (flags & 2) != 0;
  mpz_import(result.value.get_mpz_t(), bytes, 1, 1, 0, 0, arguments.memory.data());
  return result;
}

std::string LoadedField::check(target::Kernel kernel, unsigned cases, std::uint64_t features) {
  KernelShape shape{.limbBits = runtime.limbBits,
                    .limbs = runtime.limbs,
                    .inverseLimbs = runtime.validLimb - 2 * runtime.limbs - 1,
                    .features = features,
                    .modulus = build.modulus};
  if (build.limbBits != 0) {
    shape.limbBits = build.limbBits;
    shape.limbs = (build.bits() + build.limbBits - 1) / build.limbBits;
  }
  std::map<std::string, std::string> traces;
  std::string fault;
  const auto caller = [&](KernelCall &kernelCall) {
    simulator::Outcome outcome;
    call("rt_" + kernelCall.name, kernelCall, {.interruptEvery = 1, .digest = true}, outcome);
    std::string pointers;
    for (const KernelArgument &argument : kernelCall.arguments)
      pointers += std::to_string(argument.value) + ' ';
    const std::string trace = outcome.instructionDigest + outcome.dataDigest;
    if (traces.emplace(pointers, trace).first->second != trace)
      fault = "the addresses of " + kernelCall.name + " depend on a secret";
    if (outcome.stackBytes > runtime.stackBytes)
      fault = kernelCall.name + " takes more stack than is stated";
    return 0;
  };
  const std::string failure = checkKernel(kernel, shape, caller, cases, build.bits());
  return failure + fault;
}

simulator::Outcome LoadedField::simulate(const std::string &operation) {
  const unsigned limbBytes = runtime.limbBits / 8;
  const simulator::Pointer number{0}, context{1};
  return simulation_->client().call(
      {.function = runtime.symbols.at(operation),
       .buffers = {simulator::Bytes(std::size_t{runtime.limbs} * limbBytes),
                   simulator::Bytes(std::size_t{runtime.contextLimbs} * limbBytes)},
       .arguments = {number, number, takesTwo(operation) ? number : context, context}});
}

bool canRun(const std::string &target) {
  const target::Target &found = target::findTarget(target);
  return !found.microcontroller || canSimulate(found);
}

std::string memcheckField(const FieldBuild &build, bool plantLeak) {
  const ScratchFolder folder;
  build.write(folder);
  folder.write("main.c", memcheckProgram);
  std::vector<std::string> compile = nativeCompiler(build);
  std::erase(compile, "-pedantic");
  compile.insert(compile.end(), {"-o", folder.path("probe")});
  std::ranges::copy(folder.sources(), std::back_inserter(compile));
  runOrThrow(compile);
  std::vector<std::string> run{"valgrind", "-q", "--error-exitcode=9", folder.path("probe")};
  if (plantLeak)
    run.emplace_back("leak");
  const ProcessResult result = runProcess(run);
  return result.status == 0 ? "" : "status " + std::to_string(result.status) + '\n' + result.errors;
}

} // namespace atomc::test
