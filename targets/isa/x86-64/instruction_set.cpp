#include "targets/isa/instruction_set.h"

#include "targets/isa/x86-64/kernels/kernels.h"

#include <map>

namespace atomc::target {
namespace x86 {
namespace {

/// Eight limbs fill the registers. Narrower blocks need less padding, but each row also costs
/// about as much as two more products.
Shape chooseShape(unsigned limbs) {
  constexpr unsigned widest = 8;
  if (limbs <= widest)
    return {limbs, 1};
  const auto cost = [](const Shape &shape) {
    return shape.limbs() * shape.blocks * (shape.width + 2);
  };
  const auto withWidth = [&](unsigned width) { return Shape{width, (limbs + width - 1) / width}; };
  Shape best = withWidth(widest);
  for (unsigned width = 3; width < widest; ++width)
    if (cost(withWidth(width)) < cost(best))
      best = withWidth(width);
  return best;
}

KernelSet generateKernels(const KernelRequest &request) {
  static const std::map<Kernel, KernelWriter *> writers{
      {Kernel::Mul, writeMul},           {Kernel::Sqr, writeSqr},
      {Kernel::Add, writeAdd},           {Kernel::Sub, writeSub},
      {Kernel::Half, writeHalf},         {Kernel::Copy, writeCopy},
      {Kernel::Cmov, writeCmov},         {Kernel::Cswap, writeCswap},
      {Kernel::Gather, writeGather},     {Kernel::AddLimbs, writeAddLimbs},
      {Kernel::SubLimbs, writeSubLimbs}, {Kernel::ShiftRight, writeShiftRight},
      {Kernel::IsZero, writeIsZero},
  };
  Shape shape = chooseShape((request.modulusBits + 63) / 64);
  shape.sparse = sparseModulusFor(request, shape.limbs());
  Assembly out;
  writeCpuFeatures(out, request.prefix + "cpu_features");
  for (const Kernel kernel : request.needed)
    writers.at(kernel)(out, request.prefix + kernelName(kernel), shape);
  return {.limbs = shape.limbs(),
          .inverseLimbs = shape.inverseLimbs(),
          .assembly = out.finish() + controlFlowNote(),
          .stackBytes = out.stackBytes(),
          .detectsFeatures = true};
}

KernelSet generateBinaryKernel(const KernelRequest &request, Kernel kernel) {
  const Shape shape = chooseShape((request.modulusBits + 63) / 64);
  Assembly out;
  writeBinaryKernel(out, request.prefix + kernelName(kernel), kernel, request.fixedModulus.value(),
                    shape);
  return {.assembly = out.finish(), .stackBytes = out.stackBytes()};
}

std::vector<BuildRule> buildRules(const Output & /*output*/) {
  return {{"This code is for x86-64 and ELF, as on Linux. For macOS, Windows or another processor, "
           "use --target portable.",
           "!defined(__x86_64__) || !defined(__ELF__) || !defined(__LP64__)"}};
}

} // namespace
} // namespace x86

const InstructionSet &amd64() {
  static const InstructionSet isa{
      .family = Family::X86,
      .registerBits = 64,
      // Linux puts a signal's frame below the red zone. With AVX-512 the two come to under 4 KB.
      .interruptBytes = 4096,
      .frameBytes = 640,
      .generateKernels = x86::generateKernels,
      .generateBinaryKernel = x86::generateBinaryKernel,
      .generateStackWipe = x86::generateStackWipe,
      .buildRules = x86::buildRules,
      // One object without these marks turns CET off for the whole program.
      .emission = {.moduleFlags = {"cf-protection-branch", "cf-protection-return"}}};
  return isa;
}

} // namespace atomc::target
