#pragma once

#include "targets/isa/codes.h"
#include "targets/isa/inner_routine.h"

#include <gmpxx.h>

#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

/// What the compiler knows of an instruction set. Each folder here defines its own.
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

/// Their names there, in the same order.
inline constexpr std::array kernelNames{"mul",       "sqr",         "add",    "sub",    "half",
                                        "copy",      "cmov",        "cswap",  "gather", "add_limbs",
                                        "sub_limbs", "shift_right", "is_zero"};

inline std::string kernelName(Kernel kernel) {
  return kernelNames.at(static_cast<unsigned>(kernel));
}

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
  /// Whether the assembly changes the register that an ABI lets a platform reserve: r9 on Arm.
  bool changesPlatformRegister = false;
  /// Each comes after those that it calls.
  std::vector<InnerRoutine> innerRoutines;
};

/// What decides how the files for a chip may be built.
struct Output {
  /// As in `Target`.
  std::string cpu;
  /// As in `KernelSet`, for any of the kernels.
  bool changesPlatformRegister = false;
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

/// How to read a byte of a table, where flash is an address space of its own.
struct FlashRead {
  /// The definitions of ATOMC_IN_FLASH and ATOMC_FLASH_BYTE(table, offset).
  std::string macros;
  /// LLVM's inline assembly, which takes the table and the offset, and gives the byte and garbage.
  std::string assembly;
  std::string constraints;
};

/// What the emitters do for the schedule's own code.
struct Emission {
  /// LLVM's features, beside those of the core.
  std::string features;
  /// Whether code for a microcontroller finds its tables relative to the program counter.
  bool relativeTables = false;
  std::optional<FlashRead> flashRead;
  /// Where LLVM's own multiplication is not to be trusted: inline assembly that puts the 16-bit
  /// product of the bytes $1 and $2 in $0.
  std::string byteProduct;
  /// Where LLVM looks for arguments on the stack one byte too low: how many come before those.
  std::optional<unsigned> argumentsBeforeGap;
  /// The flags that a module of LLVM IR sets to 1, and its assembly outside any function.
  std::vector<std::string> moduleFlags;
  std::string moduleAssembly;
  /// Where the linker would break LLVM's code by shortening it: the section that it spares.
  std::string unshortenedSection;
  /// They mend what LLVM has written. Null where it needs nothing.
  std::string (*mendAssembly)(const std::string &) = nullptr;
  void (*mendObject)(std::string &) = nullptr;
};

/// The folder under targets/isa, or none for code that only a C compiler turns into instructions.
enum class Family { None, Avr, Thumb, X86 };

struct InstructionSet {
  Family family = Family::None;
  /// LLVM's. It is empty for the machine that atomc runs on.
  std::string triple;
  /// The values that name it in an ELF file: of the architecture in the header's flags on AVR, and
  /// of Tag_CPU_arch on Arm.
  std::vector<unsigned> elfArchitectures;
  unsigned registerBits = 0;

  /// How far below the stack pointer an interrupt may save the registers: the frame that the
  /// processor stacks, and a handler's own. The wipe goes this much below the deepest call.
  unsigned interruptBytes = 0;
  /// What the C frames of one call of the runtime hold besides arrays, at any level of
  /// optimization. The default also covers kernels in C, and registers of any size.
  unsigned frameBytes = 1536;
  /// What `wipe_stack` uses beyond the bytes that it is asked to clear.
  unsigned wipeOverheadBytes = 256;

  /// Writes kernels specialised to one size. The generators are null where the portable C serves.
  KernelSet (*generateKernels)(const KernelRequest &) = nullptr;
  /// Writes `mul`, `sqr` or `add` of GF(2^m), whose polynomial is the request's `fixedModulus`, to
  /// follow the kernels of that size in their file.
  KernelSet (*generateBinaryKernel)(const KernelRequest &, Kernel) = nullptr;
  /// Writes `wipe_stack` of runtime/include/arith.h, to follow the kernels in their file.
  std::string (*generateStackWipe)(const std::string &symbol, unsigned bytes) = nullptr;
  /// Absent where there is no `--protect power`.
  std::optional<CodeGenerator> codes;
  /// Null if there are none.
  std::vector<BuildRule> (*buildRules)(const Output &) = nullptr;
  Emission emission;
};

/// The AVR with return addresses of 3 bytes, under avr-gcc's ABI.
const InstructionSet &avr6();
/// Under the AAPCS.
const InstructionSet &armv6m();
const InstructionSet &armv7m();
const InstructionSet &armv7em();
const InstructionSet &armv8mBaseline();
const InstructionSet &armv8mMainline();
/// Under the System V ABI.
const InstructionSet &amd64();

} // namespace atomc::target
