#include "targets/isa/avr/kernels/generate.h"

#include "targets/isa/avr/kernels/compact.h"
#include "targets/isa/avr/kernels/montgomery.h"
#include "targets/isa/avr/relaxation.h"

#include <algorithm>
#include <numeric>

namespace atomc::target::avr {
namespace {

/// `mul` and `sqr` are ways into one routine.
std::vector<Function> writeEntries(Assembly &out, const Function &product, bool withSquare) {
  out.begin("mul", "mul(r, a, b, m): r = a * b / R mod n.", /*exported=*/true);
  out("clt");
  std::vector<Function> kernels{out.endIn(product)};
  if (withSquare) {
    out.begin("sqr", "sqr(r, a, m): r = a * a / R mod n.", /*exported=*/true);
    out("movw", argument4, argument3);
    out("movw", argument3, argument2);
    out("set");
    kernels.push_back(out.endIn(product));
  }
  return kernels;
}

} // namespace

KernelSet generateKernels(const KernelRequest &request) {
  const bool forSpeed = request.optimize == Optimize::Speed;
  const unsigned leastBytes = (request.modulusBits + 7) / 8;
  const std::optional<FastLayout> fast = forSpeed ? fastLayout(leastBytes) : std::nullopt;
  const unsigned bytes = fast ? fast->bytes() : leastBytes + leastBytes % compactWordBytes;

  Assembly out(request.prefix);
  LinearKernels linear(out, bytes, forSpeed ? std::gcd(fast ? fast->coreBytes : bytes, 4U) : 1,
                       fast ? fast->leafBytes : 0);
  const std::optional<SparseModulus> modulus =
      fast ? sparseModulusFor(request, bytes) : std::nullopt;
  std::optional<SparseKernels> sparse;
  if (modulus)
    sparse.emplace(out, *modulus);
  std::vector<Function> kernels;
  const bool withSquare = request.needed.contains(Kernel::Sqr);
  if (withSquare || request.needed.contains(Kernel::Mul))
    kernels = writeEntries(out,
                           fast ? writeFastProduct(out, *fast, withSquare, sparse)
                                : writeCompactProduct(out, linear, bytes, withSquare),
                           withSquare);
  for (const Kernel kernel : request.needed)
    if (sparse && (kernel == Kernel::Add || kernel == Kernel::Sub || kernel == Kernel::Half))
      kernels.push_back(sparse->write(kernel));
    else if (kernel != Kernel::Mul && kernel != Kernel::Sqr)
      kernels.push_back(linear.write(kernel));

  KernelSet set{.limbs = bytes, .inverseLimbs = fast ? fast->coreBytes : compactWordBytes};
  set.innerRoutines = out.innerRoutines();
  set.invertsByPower = sparse && bytes <= 40;
  set.assembly = "/* Arithmetic on numbers of " + std::to_string(bytes) +
                 " bytes, for the ATmega2560. No branch or address depends on their\n"
                 "   values. Only the global functions follow the C calling convention. */\n" +
                 openCodeSection(request.prefix + "kernels") + "\t.p2align\t1\n" + out.text();
  for (const Function &kernel : kernels)
    set.stackBytes = std::max(set.stackBytes, kernel.stackBytes);
  return set;
}

} // namespace atomc::target::avr
