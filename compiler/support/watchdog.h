#pragma once

/// The last resort against work that takes all time or all memory. Analyses watch their Deadline
/// and their own sizes, and end with a verdict. But a step inside Z3 or GMP cannot be interrupted,
/// so a thread ends the process, with an error and the status for `unknown`, if one runs away.
namespace atomc {

/// Until this is called, nothing is enforced.
void startWatchdog();

/// Whether so much memory has been used that a table which doubles could reach the limit.
bool memoryIsShort();

/// While it lives, the work may overrun so many seconds by only a little processor time.
class TimeLimit {
public:
  explicit TimeLimit(double seconds);
  ~TimeLimit();
  TimeLimit(const TimeLimit &) = delete;
  TimeLimit &operator=(const TimeLimit &) = delete;
};

} // namespace atomc
