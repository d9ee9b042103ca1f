#pragma once

#include "verify/model.h"

namespace atomc::verify {

/// Why two transitions that take the same branches must not be taken side by side, if they must
/// not.
using Mismatch =
    std::function<Attempt(const automaton::Transition &, const automaton::Transition &)>;

/// Proves that any two runs with the same k, and with the same number of rounds if that is declared
/// to leak, take the same branches and never a mismatched pair of transitions. It explores the
/// product of the automaton with itself.
Attempt proveLockstep(Model &model, const Mismatch &mismatch);

/// The answer to a question about one operation, over every run that takes a transition.
enum class Answer { No, Yes, Varies };

/// For each transition that a run can take, the answer for some of its nodes.
using Answers =
    std::map<const automaton::Transition *, std::vector<std::pair<eval::NodeId, Answer>>>;

/// Takes `uniform` as proved, and proves that two such runs have the same answers in the same
/// order. `question` completes "whether ...".
Attempt proveSameAnswers(Model &model, const Answers &answers, const std::string &question);

} // namespace atomc::verify
