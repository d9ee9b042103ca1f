#pragma once

#include "run/executable.h"
#include "run/simulator/client.h"
#include "run/toolchain.h"

namespace atomc::run {

/// The path of a microcontroller's simulator, if it is installed.
std::optional<std::string> simulatorOf(const target::Target &target);
/// The same, or an Error that names the package for it.
std::string findSimulator(const target::Target &target);

/// Turns a Fault into an Error.
template <class Action> auto translatingFaults(const Action &action) {
  try {
    return action();
  } catch (const simulator::Fault &fault) {
    throw Error(Diagnostic{.message = std::string("the simulation failed: ") + fault.what()},
                ExitStatus::Failed);
  }
}

/// A package for a microcontroller, linked once and loaded into its simulator.
class SimulatedProgram : public Executable {
public:
  /// `flags` go to the cross compiler. Throws an Error that names the package if a tool is missing.
  explicit SimulatedProgram(const emit::Package &package,
                            const std::vector<std::string> &flags = {});

  const Image &image() const { return image_; }

  /// Shows the progress of a long run, if standard error is a terminal.
  Execution run(const Operands &operands) override;

  /// The call that exponentiates, which the caller may amend with further requests. Its first
  /// buffer holds the base, and then the result. It runs NAME_init first if the modulus is new.
  simulator::Call prepare(const Operands &operands);
  /// Throws Error if the program or the simulator fails.
  simulator::Outcome perform(const simulator::Call &call,
                             const simulator::ProgressHandler &onProgress = {});
  Execution interpret(const simulator::Outcome &outcome) const;

private:
  emit::Settings settings_;
  emit::Interface interface_;
  /// The width of an `int`.
  unsigned statusBytes_;
  std::string simulator_;
  Image image_;
  std::unique_ptr<simulator::Client> client_;
  /// The last NAME_init, and the modulus that it had.
  simulator::Outcome setup_;
  std::optional<mpz_class> modulus_;
};

} // namespace atomc::run
