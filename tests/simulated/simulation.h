#pragma once

#include "run/simulator/client.h"
#include "tests/support/kernel_cases.h"
#include "tests/support/shared_library.h"

#include <gmpxx.h>

namespace atomc::test {

bool longTests();
bool canSimulate(const target::Target &target);

inline const std::vector<std::string> chipNames{"avr", "cortex-m0", "cortex-m4"};
/// A target's name as a part of a test's.
std::string identifierFor(std::string name);

/// Sources, linked by the target's cross compiler and loaded in its simulator.
class Simulation {
public:
  using Writer = std::function<void(const ScratchFolder &)>;

  /// Of every .c and .S file that the writer leaves in the folder.
  Simulation(const target::Target &target, const Writer &writeSources,
             const std::vector<std::string> &simulatorOptions = {});
  /// Of one file. `fileName` tells C from assembly.
  Simulation(const target::Target &target, const std::string &fileName, const std::string &source,
             const std::vector<std::string> &simulatorOptions = {});

  simulator::Client &client() { return client_; }
  const ScratchFolder &folder() const { return folder_; }

private:
  ScratchFolder folder_;
  simulator::Client client_;
};

/// A number of at most `bits` bits, as the generated code takes it.
simulator::Bytes bigEndian(const mpz_class &number, unsigned bits);

/// What `atomc compile` delivers with these arguments. Its function is named `power`.
Simulation compileAndLoad(const target::Target &target, const std::vector<std::string> &arguments);

/// A target's kernels for one size, in its simulator with all the RAM that it can have. Their
/// symbols start with `kernel_`.
class SimulatedKernels {
public:
  SimulatedKernels(const target::Target &target, unsigned bits, target::Optimize optimize,
                   const std::vector<target::Kernel> &needed = allKernels());

  const target::KernelSet &set() const { return set_; }
  simulator::Client &client() { return simulation_.client(); }
  unsigned flashBytes() { return client().greeting().flashBytes; }

  using Inspector = std::function<void(const KernelCall &, const simulator::Outcome &)>;

  /// As `checkKernel`, with the given options for each call.
  std::string check(target::Kernel kernel, unsigned cases, const simulator::Call &options,
                    const Inspector &inspect);

private:
  unsigned limbBits_;
  target::KernelSet set_;
  Simulation simulation_;
};

} // namespace atomc::test
