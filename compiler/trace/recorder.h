#pragma once

#include "emit/folder.h"
#include "machine/image.h"
#include "run/simulator/protocol.h"
#include "trace/device.h"

#include <llvm/DebugInfo/Symbolize/Symbolize.h>

#include <functional>

namespace atomc::trace {

/// Takes the levels of a call from a simulator, and finds its instructions in the image.
class Recorder {
public:
  using Perform = std::function<simulator::Outcome(const simulator::Call &)>;

  /// `perform` calls into the image at that path.
  Recorder(std::string path, Perform perform);

  const machine::Image &image() const { return image_; }

  /// Fills in the addresses and the levels. Throws Error if the trace is too long to hold.
  simulator::Outcome record(simulator::Call call, Capture &capture);
  std::vector<std::uint8_t> predict(simulator::Call call, Model model, std::size_t limit);

  /// As Device::driver.
  std::vector<bool>
  markFunctions(const std::function<bool(const machine::Symbol &)> &isDriver) const;
  /// The function by the symbols, and the line by the debug information. It has no text.
  Location locate(std::uint32_t address);

private:
  std::string path_;
  Perform perform_;
  machine::Image image_;
  emit::TemporaryFolder folder_;
  llvm::symbolize::LLVMSymbolizer symbolizer_;
};

} // namespace atomc::trace
