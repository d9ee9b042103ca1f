#pragma once

#include <cassert>
#include <vector>

namespace atomc::eval {

/// Walks every path of a deterministic computation that makes choices, by running it again:
///
///   Choices choices;
///   do { ... choices.choose(2) ... } while (choices.next());
class Choices {
public:
  /// A number below `count`.
  unsigned choose(unsigned count) {
    if (position_ == made_.size())
      made_.push_back({0, count});
    assert(made_[position_].count == count && "the computation must repeat itself");
    return made_[position_++].taken;
  }

  /// Moves on to the next path, if there is one.
  bool next() {
    position_ = 0;
    while (!made_.empty() && ++made_.back().taken == made_.back().count)
      made_.pop_back();
    return !made_.empty();
  }

private:
  struct Choice {
    unsigned taken;
    unsigned count;
  };
  std::vector<Choice> made_;
  std::size_t position_ = 0;
};

} // namespace atomc::eval
