#include "target/runtime.h"

#include "support/number.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <cassert>
#include <map>
#include <utility>

namespace atomc::target {
namespace {

/// The file under runtime/ with that name. Each function has one to itself, named after it.
llvm::StringRef runtimeFile(const std::string &name) {
  static const std::map<std::string, llvm::StringRef> files{
#include "runtime_files.inc"
  };
  return files.at(name);
}

const std::map<std::string, Kernel> &kernelsByName() {
  static const std::map<std::string, Kernel> kernels{
      {"mul", Kernel::Mul},
      {"sqr", Kernel::Sqr},
      {"add", Kernel::Add},
      {"sub", Kernel::Sub},
      {"half", Kernel::Half},
      {"copy", Kernel::Copy},
      {"cmov", Kernel::Cmov},
      {"cswap", Kernel::Cswap},
      {"gather", Kernel::Gather},
      {"add_limbs", Kernel::AddLimbs},
      {"sub_limbs", Kernel::SubLimbs},
      {"shift_right", Kernel::ShiftRight},
      {"is_zero", Kernel::IsZero},
  };
  return kernels;
}

/// Joins runtime files into one text, with each header in place of its first #include.
class Amalgamation {
public:
  void add(const std::string &name) {
    if (!added.insert(name).second)
      return;
    text += "\n";
    for (llvm::StringRef rest = runtimeFile(name); !rest.empty();) {
      llvm::StringRef line;
      std::tie(line, rest) = rest.split('\n');
      if (line.consume_front("#include \""))
        add(line.drop_back().str());
      else if (!line.empty() || !text.ends_with("\n\n"))
        text += line.str() + "\n";
    }
  }

  std::string take() { return std::exchange(text, {}); }

private:
  std::set<std::string> added;
  std::string text;
};

/// The functions that a program reaches, divided by who defines them.
struct Reach {
  std::set<std::string> inC;
  std::set<Kernel> inAssembly;
  bool wipeInAssembly = false;

  /// Adds a function and its callees, and returns the most numbers that they keep on the stack at
  /// once in C.
  unsigned add(const Target &target, const std::string &name) {
    if (target.generateKernels && kernelsByName().contains(name)) {
      inAssembly.insert(kernelsByName().at(name));
      return 0;
    }
    if (target.generateStackWipe && name == "wipe_stack") {
      wipeInAssembly = true;
      return 0;
    }
    inC.insert(name);
    const llvm::StringRef text = runtimeFile(name + ".c");
    unsigned deepestCallee = 0;
    for (llvm::StringRef rest = text; !(rest = rest.split("ATOMC_FN(").second).empty();)
      if (const llvm::StringRef callee = rest.split(')').first; callee != name)
        deepestCallee = std::max(deepestCallee, add(target, callee.str()));
    return text.count("[ATOMC_LIMBS];") + 2 * text.count("[2 * ATOMC_LIMBS];") + deepestCallee;
  }
};

/// What the C frames of one call hold besides numbers, at any level of optimization.
unsigned frameAllowance(const Target &target) {
  if (!target.generateKernels)
    return 1536;
  return target.microcontroller ? 48 + 4 * target.limbBits : 640;
}

std::string define(const std::string &name, const std::string &value) {
  return "#define " + name + " " + value + "\n";
}

std::string defineDefault(const std::string &name, const std::string &value) {
  return "#ifndef " + name + "\n" + define(name, value) + "#endif\n";
}

KernelSet portableKernels(unsigned modulusBits, unsigned limbBits) {
  return {.limbs = (modulusBits + limbBits - 1) / limbBits};
}

/// The initializer of `setup_fixed`: n, R^2 mod n and -1/n.
std::string fixedLimbs(const mpz_class &modulus, unsigned limbBits, const KernelSet &kernels) {
  assert(mpz_odd_p(modulus.get_mpz_t()) && bitLength(modulus) <= limbBits * kernels.limbs);
  const mpz_class radix = mpz_class(1) << limbBits * kernels.limbs;
  mpz_class inverse = -modulus;
  mpz_invert(inverse.get_mpz_t(), inverse.get_mpz_t(), radix.get_mpz_t());

  const unsigned limbsPerLine = std::min(12u, 256 / limbBits);
  std::string text;
  const auto append = [&](mpz_class number, unsigned limbs) {
    for (unsigned i = 0; i < limbs; ++i, number >>= limbBits)
      text += (i % limbsPerLine == 0 ? "\\\n  " : "") + toHex(number % (mpz_class(1) << limbBits)) +
              "u, ";
  };
  append(modulus, kernels.limbs);
  append(radix * radix % modulus, kernels.limbs);
  append(inverse, kernels.inverseLimbs);
  return text.substr(0, text.size() - 2);
}

std::string fixedModulusSource(const RuntimeRequest &request, unsigned limbBits,
                               const KernelSet &kernels) {
  const mpz_class &modulus = request.fixedModulus.value();
  if (!request.anyLimbSize)
    return define("ATOMC_FIXED_LIMBS", fixedLimbs(modulus, limbBits, kernels));
  std::string text;
  for (const unsigned bits : {8, 16, 32, 64})
    text += (text.empty() ? "#if" : "#elif") + (" ATOMC_LIMB_BITS == " + std::to_string(bits)) +
            "\n" +
            define("ATOMC_FIXED_LIMBS",
                   fixedLimbs(modulus, bits, portableKernels(request.modulusBits, bits)));
  return text + "#endif\n";
}

std::string sizeSource(const RuntimeRequest &request, unsigned limbBits, const KernelSet &kernels) {
  const std::string others = define("ATOMC_INVERSE_LIMBS", std::to_string(kernels.inverseLimbs)) +
                             define("ATOMC_BYTES", std::to_string((request.modulusBits + 7) / 8));
  if (request.anyLimbSize)
    return defineDefault("ATOMC_LIMB_BITS", std::to_string(limbBits)) +
           define("ATOMC_LIMBS", "((8 * ATOMC_BYTES + ATOMC_LIMB_BITS - 1) / ATOMC_LIMB_BITS)") +
           others;
  return define("ATOMC_LIMB_BITS", std::to_string(limbBits)) +
         define("ATOMC_LIMBS", std::to_string(kernels.limbs)) + others;
}

/// A declaration that compiles only if the structure is as large as the public header says.
std::string checkSize(const std::string &name, unsigned limbs) {
  return "typedef char atomc_" + name + "_fits[sizeof(atomc_" + name +
         ") == " + std::to_string(limbs) + " * sizeof(atomc_limb) ? 1 : -1];\n";
}

std::string featureSource(const KernelSet &kernels) {
  if (!kernels.detectsFeatures)
    return defineDefault("ATOMC_FEATURES", "0");
  return "atomc_limb ATOMC_FN(cpu_features)(void);\n" +
         defineDefault("ATOMC_FEATURES", "ATOMC_FN(cpu_features)()");
}

} // namespace

std::string kernelName(Kernel kernel) {
  return std::ranges::find(kernelsByName(), kernel, [](const auto &entry) { return entry.second; })
      ->first;
}

Runtime instantiateRuntime(const Target &target, const RuntimeRequest &request) {
  assert(!request.anyLimbSize || !target.generateKernels);
  Reach reach;
  unsigned stackNumbers = 0;
  for (const std::string &name : request.calls)
    stackNumbers = std::max(stackNumbers, reach.add(target, name));

  const KernelSet kernels = target.generateKernels
                                ? target.generateKernels({request.prefix, request.modulusBits,
                                                          request.optimize, reach.inAssembly})
                                : portableKernels(request.modulusBits, target.limbBits);

  Runtime runtime;
  runtime.prefix = request.prefix;
  runtime.limbBits = target.limbBits;
  runtime.limbs = kernels.limbs;
  runtime.validLimb = 2 * kernels.limbs + kernels.inverseLimbs + 1;
  runtime.contextLimbs = runtime.validLimb + 1;
  runtime.laneLimbs = 4 * kernels.limbs + kernels.inverseLimbs + 7 + 5 * 1024 / target.limbBits;
  runtime.stackBytes = stackNumbers * kernels.limbs * (target.limbBits / 8) + kernels.stackBytes +
                       frameAllowance(target);
  runtime.wipeOverheadBytes = target.generateStackWipe && target.microcontroller ? 24 : 256;
  runtime.kernels = kernels.assembly;
  if (reach.wipeInAssembly)
    runtime.generateStackWipe = target.generateStackWipe;

  Amalgamation sources;
  const bool usesLanes = std::ranges::any_of(reach.inC, [](const std::string &name) {
    return runtimeFile(name + ".c").contains("handover.h");
  });
  sources.add(usesLanes ? "lanes.h" : "arith.h");
  runtime.header = sizeSource(request, target.limbBits, kernels) +
                   define("ATOMC_FN(name)", request.prefix + "##name") + sources.take();

  runtime.definitions = featureSource(kernels);
  if (reach.inC.contains("setup_fixed"))
    runtime.definitions += fixedModulusSource(request, target.limbBits, kernels);
  if (!request.anyLimbSize)
    runtime.definitions += checkSize("context", runtime.contextLimbs);
  if (usesLanes && !request.anyLimbSize)
    runtime.definitions += checkSize("lane", runtime.laneLimbs);
  for (const std::string &name : reach.inC)
    sources.add(name + ".c");
  runtime.definitions += sources.take();
  return runtime;
}

std::string runtimeSource(const Runtime &runtime, const std::string &headerName,
                          unsigned wipeBytes) {
  return "#include \"" + headerName + "\"\n\n" +
         defineDefault("ATOMC_WIPE_BYTES", std::to_string(wipeBytes)) + runtime.definitions;
}

std::string runtimeAssembly(const Runtime &runtime, unsigned wipeBytes) {
  if (!runtime.generateStackWipe)
    return runtime.kernels;
  return runtime.kernels + runtime.generateStackWipe(runtime.prefix + "wipe_stack", wipeBytes);
}

} // namespace atomc::target
