#pragma once

#include "lower/integers.h"
#include "lower/status.h"

namespace atomc::lower {

/// A Status that is computed without a branch. An earlier failure keeps it.
class FirstFailure {
public:
  /// Holds every Status.
  static constexpr Bounds bounds{-16, 0};

  explicit FirstFailure(Integers &integers) : integers_(integers), status_(integers.constant(0)) {}

  const Integer &value() const { return status_; }
  Integer failed() const { return integers_.less(status_, integers_.constant(0)); }

  void add(const Integer &status) { status_ = integers_.select(failed(), status_, status); }
  void add(Status status, const Integer &condition) {
    if (!condition.word.is(0))
      add(integers_.select(condition, integers_.constant(static_cast<int>(status)),
                           integers_.constant(0)));
  }

private:
  Integers &integers_;
  Integer status_;
};

} // namespace atomc::lower
