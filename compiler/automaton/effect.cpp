#include "automaton/effect.h"

#include <llvm/ADT/Hashing.h>

// The hash only finds candidates. Effects are shared when they compare equal in full.

namespace atomc::automaton {
namespace {

std::size_t hashOf(const Effect &effect) {
  llvm::hash_code hash = llvm::hash_combine(effect.tape.nodes.size(), effect.tape.branches.size());
  for (const eval::Tape::Write &write : effect.tape.writes)
    hash = llvm::hash_combine(hash, write.cell, write.value.node);
  for (const eval::Node &node : effect.tape.nodes)
    if (node.isOperation())
      hash = llvm::hash_combine(hash, node.left.node, node.right.node);
  for (const eval::Logarithm &fact : effect.ghostFacts) {
    hash = llvm::hash_combine(hash, fact.constant.get_num().get_si());
    for (const auto &[ghost, coefficient] : fact.terms)
      hash = llvm::hash_combine(hash, ghost, coefficient.get_num().get_si());
  }
  return hash;
}

} // namespace

std::shared_ptr<const Effect> EffectPool::share(Effect effect) {
  const std::size_t hash = hashOf(effect);
  for (auto [known, end] = effects_.equal_range(hash); known != end; ++known)
    if (*known->second == effect)
      return known->second;
  nodeCount_ += effect.tape.nodes.size();
  return effects_.emplace(hash, std::make_shared<const Effect>(std::move(effect)))->second;
}

} // namespace atomc::automaton
