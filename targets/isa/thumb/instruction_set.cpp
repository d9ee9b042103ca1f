#include "targets/isa/instruction_set.h"

#include "targets/isa/thumb/kernels/kernels.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ARMBuildAttributes.h>

namespace atomc::target {
namespace cortex_m {
namespace {

/// Either output may run on a core with an FPU, whose exception frame is 104 bytes and a word of
/// alignment. That leaves 148 for a handler, which needs 104 to push every register that it must
/// preserve. Armv8-M's frame for leaving the secure state holds them all, in 212 bytes.
constexpr unsigned interruptBytes = 256;

// The macros are those of the Arm C Language Extensions. A program on a host may include the
// header for its sizes, so no rule holds outside 32-bit Arm.
template <Dialect dialect> std::vector<BuildRule> buildRules(const Output &output) {
  std::vector<BuildRule> rules;
  const auto add = [&](const std::string &brokenIf, const std::string &text) {
    rules.push_back({text, "defined(__arm__) && (" + brokenIf + ')'});
  };
  add("!defined(__ARM_ARCH_PROFILE) || __ARM_ARCH_PROFILE != 'M' || defined(__ARM_BIG_ENDIAN)",
      "The core must be a little-endian Cortex-M, named with -mcpu. For any other, use "
      "--target portable.");
  if (dialect == Dialect::V7EM)
    add("!defined(__ARM_FEATURE_DSP)",
        "The core must have the DSP instructions, as a Cortex-M4 or M7 does, and most M33. For a "
        "Cortex-M0, M0+, M3 or M23, use --target cortex-m0.");
  if (output.changesPlatformRegister)
    add("defined(__ARM_RWPI)",
        "The kernels change r9 while they run, so it cannot be reserved (-ffixed-r9, -frwpi). "
        "With --target cortex-m0, or --optimize size outside a binary field, r9 is left alone.");
  // Armv6-M can form a relative address only from a literal, which execute-only code cannot read.
  if (dialect == Dialect::V6M && output.compiledTables)
    add("defined(__PIC__) || defined(__ARM_ROPI)",
        "The tables have absolute addresses. For position-independent code, use --emit c.");
  // Only the cores that are made for caches have double precision.
  if (output.secretAddresses)
    add("defined(__ARM_FP) && (__ARM_FP & 8)",
        "RAM must have no data cache, which a Cortex-M7 has. There, use --memory masked.");
  return rules;
}

/// GNU as knows the flag of an execute-only section by its number alone.
std::string withNumericSectionFlags(const std::string &assembly) {
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::StringRef(assembly).split(parts, R"(,"axy",)");
  return llvm::join(parts, R"(,"0x20000006",)");
}

template <Dialect dialect>
InstructionSet describe(const std::string &name, const std::vector<unsigned> &elfArchitectures) {
  return {
      .family = Family::Thumb,
      .triple = name + "-none-eabi",
      .elfArchitectures = elfArchitectures,
      .registerBits = 32,
      .interruptBytes = interruptBytes,
      .frameBytes = 176,
      .wipeOverheadBytes = 24,
      .generateKernels = [](const auto &request) { return generateKernels(dialect, request); },
      .generateBinaryKernel =
          [](const auto &request, Kernel kernel) {
            return generateBinaryKernel(dialect, request, kernel);
          },
      .generateStackWipe = [](const auto &symbol,
                              unsigned bytes) { return generateStackWipe(dialect, symbol, bytes); },
      .codes = codeGenerator(dialect == Dialect::V7EM),
      .buildRules = buildRules<dialect>,
      .emission = {.features = "+execute-only,+reserve-r9",
                   .relativeTables = dialect == Dialect::V7EM,
                   // Tag_ABI_VFP_args: no floating-point argument is passed, so both float ABIs
                   // can link the code.
                   .moduleAssembly = ".eabi_attribute 28, 3",
                   .mendAssembly = withNumericSectionFlags}};
}

} // namespace
} // namespace cortex_m

const InstructionSet &armv6m() {
  static const InstructionSet isa = cortex_m::describe<cortex_m::Dialect::V6M>(
      "thumbv6m", {llvm::ARMBuildAttrs::v6_M, llvm::ARMBuildAttrs::v6S_M});
  return isa;
}

const InstructionSet &armv7m() {
  static const InstructionSet isa =
      cortex_m::describe<cortex_m::Dialect::V6M>("thumbv7m", {llvm::ARMBuildAttrs::v7});
  return isa;
}

const InstructionSet &armv7em() {
  static const InstructionSet isa =
      cortex_m::describe<cortex_m::Dialect::V7EM>("thumbv7em", {llvm::ARMBuildAttrs::v7E_M});
  return isa;
}

const InstructionSet &armv8mBaseline() {
  static const InstructionSet isa =
      cortex_m::describe<cortex_m::Dialect::V6M>("thumbv8m.base", {llvm::ARMBuildAttrs::v8_M_Base});
  return isa;
}

const InstructionSet &armv8mMainline() {
  static const InstructionSet isa = cortex_m::describe<cortex_m::Dialect::V7EM>(
      "thumbv8m.main", {llvm::ARMBuildAttrs::v8_M_Main});
  return isa;
}

} // namespace atomc::target
