#pragma once

#include "emit/package.h"
#include "machine/image.h"
#include "trace/device.h"

#include <llvm/DebugInfo/Symbolize/Symbolize.h>

#include <map>

namespace atomc::trace {

/// Finds the function and the line of the source behind an instruction of an image.
class Locator {
public:
  explicit Locator(std::string path);

  /// The image is this package, built with debug information. Lines are then the schedule's.
  void adopt(const ir::Schedule &schedule, const emit::Package &package);

  const machine::Image &image() const { return image_; }
  /// Whether a function of an adopted package holds code of a schedule, and not of the runtime.
  bool isDriver(llvm::StringRef symbol) const { return shortName(symbol) == driverName; }

  /// The function by the symbols, and the line by the debug information. It has no text.
  Location locate(std::uint32_t address);
  Location locate(const Site &site);

private:
  std::string shortName(llvm::StringRef symbol) const;

  std::string path_;
  machine::Image image_;
  llvm::symbolize::LLVMSymbolizer symbolizer_;
  std::map<std::pair<std::string, unsigned>, std::string> texts_;

  /// Of an adopted package.
  std::string prefix_;
  Location header_;
  /// By the stem of a driver's file, the line of a schedule behind each of its lines.
  std::map<std::string, std::vector<Location>> lines_;
};

} // namespace atomc::trace
