#pragma once

#include "emit/package.h"

/// A queue as the manual describes it. It shares no code with the compiler's queues.
namespace atomc::test {

struct QueueRun {
  bool overflowed = false;
  unsigned pushes = 0;
  unsigned dummies = 0;
  /// The entries that all drains found together, and the rounds of atomic loops.
  unsigned drained = 0;
  unsigned rounds = 0;
};

/// For a schedule with one queue. Nothing if `requires` excludes the exponent.
std::optional<QueueRun> simulateQueue(const eval::Flow &flow, unsigned size, unsigned k,
                                      const mpz_class &exponent);

/// For the host, with a modulus of 64 bits and the claims taken as proved.
emit::Settings queueSettings(unsigned k, const analysis::QueueRequest &request);

} // namespace atomc::test
