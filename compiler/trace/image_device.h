#pragma once

#include "targets/chips/target.h"
#include "trace/device.h"

#include <memory>

namespace atomc::trace {

/// What one parameter of a function gets.
struct Argument {
  std::string name;
  bool secret = false;
  /// The size of its buffer, or 0 if it is passed in a register.
  unsigned bytes = 0;
  /// A buffer's is big-endian. Without one, each trace has a random one.
  std::optional<mpz_class> value;
};

/// Loads a user's linked ELF file into the simulator. No start-up code runs. Throws Error.
std::unique_ptr<Device> openImage(const std::string &path, const target::Target &target,
                                  const std::string &function, std::vector<Argument> arguments);

} // namespace atomc::trace
