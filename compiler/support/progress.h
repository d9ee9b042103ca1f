#pragma once

#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

#include <chrono>

namespace atomc {

/// One line on standard error, if that is a terminal, which is erased at the end.
class Progress {
public:
  Progress() = default;
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress() { llvm::errs() << (shown_ ? "\r\033[K" : ""); }

  void show(llvm::StringRef work) const {
    if (shown_)
      llvm::errs() << '\r' << work << "\033[K";
  }

  /// Steps are counted from 0. Once a few are done, it tells how long the others will take.
  void show(const std::string &work, std::size_t step, std::size_t steps) {
    const Clock::time_point now = Clock::now();
    if (step == 0)
      start_ = now;
    else if (now - last_ < std::chrono::milliseconds(100))
      return;
    last_ = now;
    std::string line = work + ' ' + std::to_string(step + 1) + " of " + std::to_string(steps);
    const std::size_t spent =
        std::chrono::duration_cast<std::chrono::seconds>(now - start_).count();
    if (spent >= 2) {
      const std::size_t left = spent * (steps - step) / step + 1;
      line += left < 120 ? ", " + std::to_string(left) + " s left"
                         : ", " + std::to_string(left / 60) + " min left";
    }
    show(line);
  }

private:
  using Clock = std::chrono::steady_clock;

  bool shown_ = llvm::sys::Process::StandardErrIsDisplayed();
  Clock::time_point start_;
  Clock::time_point last_;
};

} // namespace atomc
