#pragma once

#include "eval/linear.h"
#include "eval/tape.h"

#include <map>
#include <memory>
#include <unordered_map>

namespace atomc::automaton {

/// What a transition does to registers and ghosts. Many transitions do the same, and share one.
struct Effect {
  eval::Tape tape;
  /// The value of each register that is live at the target.
  std::map<unsigned, eval::NodeId> outputs;
  /// Forms over the ghosts that are zero.
  std::vector<eval::Logarithm> ghostFacts;
  /// How many further ghosts the target has.
  unsigned furtherGhosts = 0;

  bool operator==(const Effect &) const = default;
};

class EffectPool {
public:
  /// The same pointer for equal effects.
  std::shared_ptr<const Effect> share(Effect effect);
  /// The nodes of all tapes together.
  std::size_t nodeCount() const { return nodeCount_; }

private:
  std::unordered_multimap<std::size_t, std::shared_ptr<const Effect>> effects_;
  std::size_t nodeCount_ = 0;
};

} // namespace atomc::automaton
