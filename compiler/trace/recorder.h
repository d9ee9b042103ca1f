#pragma once

#include "emit/folder.h"
#include "run/simulator/protocol.h"
#include "trace/locator.h"

#include <functional>

namespace atomc::trace {

/// Takes the levels of a call from a simulator, and finds its instructions in the image.
class Recorder : public Locator {
public:
  using Perform = std::function<simulator::Outcome(const simulator::Call &)>;

  /// `perform` calls into the image at that path.
  Recorder(std::string path, Perform perform);

  /// Fills in the addresses and the levels. Throws Error if the trace is too long to hold.
  simulator::Outcome record(simulator::Call call, Capture &capture);
  std::vector<std::uint8_t> predict(simulator::Call call, Model model, std::size_t limit);

  /// As Device::driver.
  std::vector<bool>
  markFunctions(const std::function<bool(const machine::Symbol &)> &isDriver) const;

private:
  Perform perform_;
  emit::TemporaryFolder folder_;
};

} // namespace atomc::trace
