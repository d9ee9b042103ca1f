#include "targets/isa/thumb/kernels/kernels.h"

#include "targets/isa/thumb/kernels/sparse.h"

namespace atomc::target::cortex_m {
namespace {

/// The half-limb multiplier takes six numbers of stack, and the compact one two. Past 4096 bits a
/// Cortex-M0 has no room for six.
constexpr unsigned mostHalfLimbLimbs = 128;
/// A longer sum is no faster in registers than in passes.
constexpr unsigned mostHeldLimbs = 12;

const Multiplier &chooseMultiplier(const Writer &out) {
  if (out.wide)
    return blockMultiplier;
  const bool halves = !out.small && out.limbs >= 2 && out.limbs <= mostHalfLimbLimbs;
  return halves ? halfLimbMultiplier : compactMultiplier;
}

void writePreamble(Writer &out, const std::string &prefix) {
  out.op(".syntax", {"unified"});
  out.op(".arch", {out.dialect() == Dialect::V7EM ? "armv7e-m" : "armv6s-m"});
  out.op(".eabi_attribute", {"Tag_ABI_VFP_args", "3"}, "links with soft and hard float");
  out.op(".eabi_attribute", {"Tag_ABI_align_preserved", "1"});
  out.op(".eabi_attribute", {"Tag_ABI_PCS_R9_use", "3"}, "unused, unless a kernel says otherwise");
  out.op(".thumb");
  out.op(".section", {".text." + prefix + "kernels", "\"0x20000006\"", "%progbits"},
         "code that may be execute-only");
  out.op(".balign", {"2"});
}

} // namespace

KernelSet generateKernels(Dialect dialect, const KernelRequest &request) {
  Writer out(dialect, request.prefix, (request.modulusBits + 31) / 32, request.optimize);
  out.sparse = sparseModulusFor(dialect, request);
  writePreamble(out, request.prefix);
  std::set<Kernel> general = request.needed;
  if (dialect == Dialect::V7EM && out.sparse)
    for (const Kernel kernel : {Kernel::Mul, Kernel::Sqr, Kernel::Add, Kernel::Sub, Kernel::Half})
      if ((kernel == Kernel::Mul || kernel == Kernel::Sqr || out.limbs <= mostHeldLimbs) &&
          general.erase(kernel) != 0)
        writeBuiltInKernel(out, kernel, out.sparse->n);

  const Multiplier &multiplier = chooseMultiplier(out);
  const auto needs = [&](Kernel kernel) { return general.contains(kernel); };
  const bool multiplies = needs(Kernel::Mul) || needs(Kernel::Sqr);

  // A function comes before those that call it.
  const std::pair<bool, void (*)(Writer &)> functions[] = {
      {needs(Kernel::Add) || (multiplies && !out.sparse), writeAdd},
      {multiplies, multiplier.writeHelpers},
      {needs(Kernel::Mul), multiplier.writeMul},
      {needs(Kernel::Sqr), multiplier.writeSqr},
      {needs(Kernel::Sub), writeSub},
      {needs(Kernel::Half), writeHalf},
      {needs(Kernel::Copy), writeCopy},
      {needs(Kernel::Cmov) || (needs(Kernel::Gather) && !out.wide), writeCmov},
      {needs(Kernel::Cswap), writeCswap},
      {needs(Kernel::Gather), writeGather},
      {needs(Kernel::AddLimbs), writeAddLimbs},
      {needs(Kernel::SubLimbs), writeSubLimbs},
      {needs(Kernel::ShiftRight), writeShiftRight},
      {needs(Kernel::IsZero), writeIsZero},
  };
  for (const auto &[wanted, write] : functions)
    if (wanted)
      write(out);

  const std::string title =
      "/* Arithmetic for the Cortex-" + std::string(dialect == Dialect::V7EM ? "M4" : "M0") +
      " on numbers of " + std::to_string(out.limbs) +
      " 32-bit limbs, least significant first.\n   R is 2^" + std::to_string(32 * out.limbs) +
      ", and m points to the odd modulus n, followed by -1/n mod 2^32.\n"
      "   Every branch and address depends on sizes alone. */\n";
  return {.limbs = out.limbs,
          .assembly = title + out.text(),
          .stackBytes = out.stackBytes(),
          .invertsByPower = dialect == Dialect::V7EM && (out.sparse || out.limbs <= 10),
          .changesPlatformRegister = out.changesR9()};
}

} // namespace atomc::target::cortex_m
