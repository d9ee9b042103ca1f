#include "tests/simulated/simulation.h"

#include <algorithm>
#include <cstdlib>

namespace atomc::test {
namespace {

const std::string prefix = "kernel_";

std::string simulatorPath(const target::Target &target) {
  return ATOMC_BIN "/" + target.microcontroller->simulator;
}

std::string link(const target::Target &target, const ScratchFolder &folder,
                 const Simulation::Writer &writeSources) {
  const target::Microcontroller &chip = *target.microcontroller;
  writeSources(folder);
  std::vector<std::string> command = folder.sources();
  command.insert(command.begin(), {chip.compiler, "-Os", "-o", folder.path("image.elf")});
  command.insert(command.end(), chip.compilerFlags.begin(), chip.compilerFlags.end());
  command.insert(command.end(), chip.imageFlags.begin(), chip.imageFlags.end());
  runOrThrow(command);
  return folder.path("image.elf");
}

} // namespace

bool longTests() {
  const char *value = std::getenv("ATOMC_LONG_TESTS");
  return value && *value != '\0';
}

bool canSimulate(const target::Target &target) {
  return target.microcontroller && std::filesystem::exists(simulatorPath(target));
}

std::string identifierFor(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

Simulation::Simulation(const target::Target &target, const Writer &writeSources,
                       const std::vector<std::string> &simulatorOptions)
    : client_(simulatorPath(target), link(target, folder_, writeSources), simulatorOptions) {}

Simulation::Simulation(const target::Target &target, const std::string &fileName,
                       const std::string &source, const std::vector<std::string> &simulatorOptions)
    : Simulation(
          target, [&](const ScratchFolder &folder) { folder.write(fileName, source); },
          simulatorOptions) {}

simulator::Bytes bigEndian(const mpz_class &number, unsigned bits) {
  simulator::Bytes bytes((bits + 7) / 8);
  mpz_export(bytes.data(), nullptr, -1, 1, 0, 0, number.get_mpz_t());
  std::ranges::reverse(bytes);
  return bytes;
}

Simulation compileAndLoad(const target::Target &target, const std::vector<std::string> &arguments) {
  return {target, [&](const ScratchFolder &folder) {
            const std::string atomc = ATOMC_BIN "/atomc";
            std::vector<std::string> command{atomc,          "compile", "--target=" + target.name,
                                             "--name=power", "-o",      folder.path()};
            command.insert(command.end(), arguments.begin(), arguments.end());
            runOrThrow(command);
          }};
}

SimulatedKernels::SimulatedKernels(const target::Target &target, unsigned bits,
                                   target::Optimize optimize,
                                   const std::vector<target::Kernel> &needed)
    : limbBits_(target.limbBits),
      set_(target.isa().generateKernels({prefix, bits, optimize, {needed.begin(), needed.end()}})),
      simulation_(target, "kernels.S", set_.assembly, {"--external-ram"}) {}

std::string SimulatedKernels::check(target::Kernel kernel, unsigned cases,
                                    const simulator::Call &options, const Inspector &inspect) {
  const unsigned limbBytes = limbBits_ / 8;
  const auto caller = [&](KernelCall &kernelCall) -> std::uint64_t {
    simulator::Call call = options;
    call.function = prefix + kernelCall.name;
    call.buffers = {kernelCall.memory};
    call.resultBytes = limbBytes;
    for (const auto &[kind, value] : kernelCall.arguments) {
      if (kind == KernelArgument::Pointer)
        call.arguments.emplace_back(simulator::Pointer{0, static_cast<unsigned>(value)});
      else
        call.arguments.emplace_back(
            simulator::Integer{value, kind == KernelArgument::Limb ? limbBytes : 0});
    }
    const simulator::Outcome outcome = simulation_.client().call(call);
    kernelCall.memory = outcome.buffers[0];
    inspect(kernelCall, outcome);
    return outcome.result;
  };
  return checkKernel(kernel, {limbBits_, set_.limbs, set_.inverseLimbs}, caller, cases,
                     /*seed=*/set_.limbs);
}

} // namespace atomc::test
