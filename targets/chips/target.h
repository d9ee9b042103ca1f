#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

/// What the compiler knows of a chip. Each folder under targets/ defines its own.
namespace atomc::target {

enum class Optimize { Speed, Size };

/// The functions of runtime/include/kernels.h.
enum class Kernel {
  Mul,
  Sqr,
  Add,
  Sub,
  Half,
  Copy,
  Cmov,
  Cswap,
  Gather,
  AddLimbs,
  SubLimbs,
  ShiftRight,
  IsZero,
};

/// Its name in kernels.h.
std::string kernelName(Kernel kernel);

struct KernelRequest {
  /// The kernel `mul` becomes the symbol PREFIX + "mul". It is a C identifier.
  std::string prefix;
  unsigned modulusBits = 0;
  Optimize optimize = Optimize::Speed;
  /// Those that the program calls; no other need take up flash.
  std::set<Kernel> needed;
  /// The modulus, if it is public and built in. The kernels may be specialised to it.
  std::optional<mpz_class> fixedModulus;
};

struct KernelSet {
  /// ATOMC_LIMBS: enough for the modulus, or more where the kernels work in blocks.
  unsigned limbs = 0;
  /// ATOMC_INVERSE_LIMBS.
  unsigned inverseLimbs = 1;
  /// A whole .S file, for GNU as and for Clang's assembler.
  std::string assembly;
  /// The most stack that a call of one kernel uses, its return address included.
  unsigned stackBytes = 0;
  /// Whether the assembly also defines PREFIX + "cpu_features", which returns `features`.
  bool detectsFeatures = false;
  /// Whether a power is a quicker inverse than a binary GCD, should the modulus be prime.
  bool invertsByPower = false;
};

/// What decides how the files for a chip may be built.
struct Output {
  /// The whole .S file of the kernels.
  std::string_view kernels;
  /// Whether the schedule has tables, and is delivered in another form than C.
  bool compiledTables = false;
  /// As under `--memory indexed`.
  bool secretAddresses = false;
};

/// A demand on the user's build. The header states it, and it and the kernels' file enforce it.
struct BuildRule {
  /// Whole sentences, without a double quote or a backslash.
  std::string text;
  /// A condition for `#if`.
  std::string brokenIf;
};

/// A chip that programs are cross-compiled for, and run on in a simulator.
struct Microcontroller {
  std::uint32_t flashBytes = 0;
  std::uint32_t ramBytes = 0;
  /// The cross compiler, the Debian packages that provide it, and its flags for this chip.
  std::string compiler;
  std::string compilerPackages;
  std::vector<std::string> compilerFlags;
  /// The further flags that link an image for the simulator.
  std::vector<std::string> imageFlags;
  /// The simulator's executable beside atomc, and the Debian package that building it needs.
  std::string simulator;
  std::string simulatorPackage;
  /// Whether simulated cycles are exact, or a model.
  bool exactCycles = false;
  /// Whether flash is an address space of its own, which ordinary loads do not reach.
  bool separateFlash = false;
  /// Where LLVM's own multiplication is not to be trusted: inline assembly that puts the 16-bit
  /// product of the bytes $1 and $2 in $0.
  std::string byteProduct;
  /// LLVM's features for the schedule's code, beside those of the processor.
  std::string codeFeatures;
  /// Whether that code finds its tables relative to the program counter.
  bool relativeTables = false;
};

/// The memory that may be behind a data cache, whose timing shows addresses.
enum class Cached { Nothing, Flash, Everything };

struct Target {
  std::string name;
  /// LLVM's names for the chip. An empty triple is the machine that atomc runs on.
  std::string triple;
  std::string cpu;
  unsigned limbBits = 0;
  /// How far below the stack pointer an interrupt may save the registers: the frame that the
  /// processor stacks, and a handler's own. The wipe goes this much below the deepest call.
  unsigned interruptBytes = 0;
  Cached cached = Cached::Nothing;
  /// Whether the output is C for any machine, with a limb size that its user may choose.
  bool portable = false;
  /// Writes kernels specialised to one size. Null where the portable C serves.
  KernelSet (*generateKernels)(const KernelRequest &) = nullptr;
  std::optional<Microcontroller> microcontroller;
  /// Writes `wipe_stack` of runtime/include/arith.h, to follow the kernels in their file. Null
  /// where the portable C serves.
  std::string (*generateStackWipe)(const std::string &symbol, unsigned bytes) = nullptr;
  /// Writes `mul`, `sqr` and `add` of GF(2^m), whose polynomial is the request's `fixedModulus`, to
  /// follow the kernels of that size in their file. Null where the portable C serves.
  KernelSet (*generateBinaryKernels)(const KernelRequest &) = nullptr;
  /// Null if there are none.
  std::vector<BuildRule> (*buildRules)(const Output &) = nullptr;
};

const std::vector<Target> &allTargets();

/// The target of that name, or an Error that lists the names.
const Target &findTarget(std::string_view name);

} // namespace atomc::target
