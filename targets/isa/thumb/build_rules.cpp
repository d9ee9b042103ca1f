#include "targets/isa/thumb/build_rules.h"

#include "targets/isa/thumb/kernels/assembler.h"

namespace atomc::target::cortex_m {

// The macros are those of the Arm C Language Extensions. A program on a host may include the
// header for its sizes, so no rule holds outside 32-bit Arm.
std::vector<BuildRule> buildRules(Core core, const Output &output) {
  std::vector<BuildRule> rules;
  const auto add = [&](const std::string &brokenIf, const std::string &text) {
    rules.push_back({text, "defined(__arm__) && (" + brokenIf + ')'});
  };
  add("!defined(__ARM_ARCH_PROFILE) || __ARM_ARCH_PROFILE != 'M' || defined(__ARM_BIG_ENDIAN)",
      "The core must be a little-endian Cortex-M, named with -mcpu. For any other, use "
      "--target portable.");
  if (core == Core::M4)
    add("!defined(__ARM_FEATURE_DSP)",
        "The core must have the DSP instructions, as a Cortex-M4 or M7 does, and most M33. For a "
        "Cortex-M0, M0+, M3 or M23, use --target cortex-m0.");
  if (output.kernels.find(r9InUse) != std::string_view::npos)
    add("defined(__ARM_RWPI)",
        "The kernels change r9 while they run, so it cannot be reserved (-ffixed-r9, -frwpi). "
        "With --target cortex-m0, or --optimize size outside a binary field, r9 is left alone.");
  // Armv6-M can form a relative address only from a literal, which execute-only code cannot read.
  if (core == Core::M0 && output.compiledTables)
    add("defined(__PIC__) || defined(__ARM_ROPI)",
        "The tables have absolute addresses. For position-independent code, use --emit c.");
  // Only the cores that are made for caches have double precision.
  if (output.secretAddresses)
    add("defined(__ARM_FP) && (__ARM_FP & 8)",
        "RAM must have no data cache, which a Cortex-M7 has. There, use --memory masked.");
  return rules;
}

} // namespace atomc::target::cortex_m
