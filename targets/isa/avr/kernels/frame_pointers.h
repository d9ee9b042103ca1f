#pragma once

#include "targets/isa/avr/kernels/assembly.h"

#include <optional>

namespace atomc::target::avr {

/// Y and Z as two windows on one long array, for unrolled code.
class FramePointers {
public:
  /// Y points that far into the array. Z is free.
  FramePointers(Assembly &out, int atY) : out_(out), recent_{Y, atY} {}

  /// The operand for a byte. If neither pointer reaches it, the one that was used longer ago moves,
  /// which changes the flags.
  std::string reach(int offset);
  void point(Reg pointer, int offset);

private:
  struct Window {
    Reg pointer;
    std::optional<int> start;
  };

  Assembly &out_;
  Window recent_;
  Window older_{Z};
};

} // namespace atomc::target::avr
