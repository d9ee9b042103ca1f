#pragma once

#include "check/correct/counterexample.h"
#include "machine/image.h"

#include <sys/types.h>

namespace atomc::audit::exact {

/// Runs the kernels of an x86-64 image on this machine, as a simulator runs those of a chip. They
/// may be wrong or anyone's, so they run in a child process that can only answer this one.
class Processor {
public:
  /// Throws simulator::Fault if this machine cannot.
  explicit Processor(const machine::Image &image);
  ~Processor();
  Processor(const Processor &) = delete;
  Processor &operator=(const Processor &) = delete;

  /// The bits of `features` that this machine has.
  static Bits features();

  /// Throws simulator::Fault, after which no call works.
  Replay call(const simulator::Call &call);

private:
  struct Exchange;

  [[noreturn]] void serve(int socket) const;
  [[noreturn]] void reportEnd();

  const machine::Image &image_;
  Exchange *exchange_ = nullptr;
  int socket_ = -1;
  pid_t child_ = 0;
};

} // namespace atomc::audit::exact
