#include "verify/model.h"

#include "verify/projection.h"

namespace atomc::verify {

void Model::Once::operator()(const std::function<void()> &make) {
  if (failure_)
    throw GaveUp(*failure_);
  try {
    if (!done_)
      make();
    done_ = true;
  } catch (const GaveUp &reason) {
    failure_ = reason.what();
    throw;
  }
}

const automaton::Automaton &Model::automaton() {
  makeAutomaton_([&] {
    automaton_ = automaton::buildAutomaton(flow_, prover_.deadline(), detail_);
    confirmAutomaton(*automaton_, prover_);
  });
  return *automaton_;
}

const Invariants &Model::invariants() {
  makeInvariants_([&] {
    invariants_ = inferInvariants(automaton(), prover_.deadline());
    confirmInvariants(automaton(), invariants_, prover_);
  });
  return invariants_;
}

Model *Model::projection() {
  makeProjection_([&] {
    if (auto projected = projectRegisters(automaton(), !detail_.allPowers, prover_)) {
      projection_ = std::make_unique<Model>(flow_, prover_, detail_);
      projection_->makeAutomaton_([&] { projection_->automaton_ = std::move(projected); });
    }
  });
  return projection_.get();
}

void confirmAutomaton(const automaton::Automaton &automaton, Prover &prover) {
  std::set<automaton::Lemma> ruledOut;
  std::set<automaton::Lemma> covered;
  for (const automaton::State &state : automaton.states) {
    prover.deadline().enforce();
    ruledOut.insert(state.lemmas.begin(), state.lemmas.end());
    for (const automaton::Transition &transition : state.transitions)
      if (transition.target)
        covered.insert(automaton.states[*transition.target].bounds.coverage(transition.guard,
                                                                            transition.arrival));
  }
  prover.confirm("paths", "no run takes a path that the control automaton leaves out", ruledOut);
  prover.confirm("bounds", "each transition keeps the counters within its target's bounds",
                 covered);
}

} // namespace atomc::verify
