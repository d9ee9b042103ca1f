#pragma once

#include "check/correct/driver/driver_run.h"

#include <deque>

namespace atomc::audit::exact {

/// The caller's source of randomness, for as long as it lives. It may write any bytes and return
/// any status, and like every function under the ABI it leaves the rest of the driver's memory.
class Generator {
public:
  /// With a seed its bytes and statuses are constants. `onFailure` is given the condition that a
  /// call has failed.
  Generator(DriverRun &run, std::optional<unsigned> seed, std::function<void(Node)> onFailure);
  Generator(const Generator &) = delete;
  Generator &operator=(const Generator &) = delete;
  ~Generator() { run_.core.callback = {}; }

  /// The arguments `random` and `state`.
  std::array<Word, 2> arguments() const { return {function_, state_}; }

  /// The oldest draw of this length that has not been taken, with its first byte lowest. Those
  /// before it are dropped. A schedule is proved for all draws, so nothing rests on the choice.
  std::optional<Word> take(unsigned bytes);
  void dropDraws() { draws_.clear(); }

private:
  void serve();

  DriverRun &run_;
  std::optional<gmp_randclass> random_;
  std::function<void(Node)> onFailure_;
  const Word function_, state_;
  std::deque<Part> draws_;
};

} // namespace atomc::audit::exact
