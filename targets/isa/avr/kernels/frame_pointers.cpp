#include "targets/isa/avr/kernels/frame_pointers.h"

namespace atomc::target::avr {

std::string FramePointers::reach(int offset) {
  // Code mostly goes up the array, and looks back a little.
  constexpr int keptBelow = 12;
  const auto covers = [&](const Window &window) {
    return window.start && offset >= *window.start && offset <= *window.start + maxDisplacement;
  };
  if (!covers(recent_)) {
    if (!covers(older_))
      point(older_.pointer, offset - keptBelow);
    std::swap(recent_, older_);
  }
  return displaced(recent_.pointer, offset - recent_.start.value());
}

void FramePointers::point(Reg pointer, int offset) {
  const bool isRecent = pointer == recent_.pointer;
  Window &window = isRecent ? recent_ : older_;
  if (!window.start) {
    const Window &other = isRecent ? older_ : recent_;
    out_("movw", pointer, other.pointer);
    window.start = other.start;
  }
  out_.addToPair(pointer, offset - window.start.value());
  window.start = offset;
}

} // namespace atomc::target::avr
