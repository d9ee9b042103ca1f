#include "driver/host_proof.h"

#include "arithmetic/runtime.h"
#include "driver/machine_proof.h"
#include "run/toolchain.h"

#include <llvm/ADT/STLExtras.h>

namespace atomc::driver {

audit::exact::Specification kernelSpecificationOf(const ir::Schedule &schedule,
                                                  const emit::Package &package) {
  const arithmetic::Runtime &runtime = *package.runtime;
  const audit::exact::Specification whole = specificationOf(schedule, package);
  const std::string reason = "on x86-64 only the kernels are proved";
  audit::exact::Specification specification{
      .name = whole.name,
      .obstacle = reason,
      .exponentBits = whole.exponentBits,
      .vocabulary = whole.vocabulary,
      .elements = whole.elements,
      .kernels = whole.kernels,
      .tableLengths = {package.interface.tableLengths.begin(),
                       package.interface.tableLengths.end()},
      .untried = {{"the runtime's C", reason},
                  {runtime.prefix + "cpu_features", "it has no contract"}}};
  for (const auto &[symbol, function] : runtime.functions)
    if (function.name == "wipe_stack")
      specification.untried[symbol] = "it has no contract";
    else if (function.inAssembly &&
             std::ranges::count(whole.kernels, symbol, &audit::exact::Routine::symbol) == 0)
      specification.kernels.push_back(
          {symbol, function.prototype, function.contract, function.limbs, {}, function.method});
  for (const emit::Package &part : package.parts)
    specification.parts.push_back(kernelSpecificationOf(schedule, part));
  return specification;
}

audit::Report proveHostKernels(const std::filesystem::path &folder, const target::Target &target,
                               const audit::exact::Specification &specification,
                               double timeoutSeconds) {
  const emit::TemporaryFolder scratch;
  const std::string object = scratch.path() / "kernels.o";
  const std::string source =
      std::filesystem::absolute(folder / (specification.name + "_kernels.S"));
  run::Compiler(target).run(scratch, {"-c", source, "-o", object});
  return {.target = target.name,
          .checksFlow = false,
          .correctness = proveImage(object, target, specification, nullptr,
                                    /*hasStandIn=*/false, timeoutSeconds)};
}

} // namespace atomc::driver
