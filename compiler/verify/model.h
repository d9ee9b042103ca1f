#pragma once

#include "automaton/automaton.h"
#include "verify/invariants.h"
#include "verify/prover.h"

namespace atomc::verify {

/// What the proofs of one schedule share. Each part is found and checked by Z3 on its first use,
/// which throws GaveUp, then and later, if that fails.
class Model {
public:
  Model(const eval::Flow &flow, Prover &prover, const automaton::Detail &detail = {})
      : flow_(flow), prover_(prover), detail_(detail) {}

  const ir::Schedule &schedule() const { return flow_.schedule(); }
  Prover &prover() const { return prover_; }

  const automaton::Automaton &automaton();
  const Invariants &invariants();
  /// The model of projectRegisters, if there is one. It is only for proofs about registers.
  Model *projection();
  /// The automaton, checked or not, if it got as far as being built.
  const automaton::Automaton *unchecked() const { return automaton_ ? &*automaton_ : nullptr; }

private:
  /// Runs `make` once.
  class Once {
  public:
    void operator()(const std::function<void()> &make);

  private:
    bool done_ = false;
    std::optional<std::string> failure_;
  };

  const eval::Flow &flow_;
  Prover &prover_;
  automaton::Detail detail_;
  std::optional<automaton::Automaton> automaton_;
  Invariants invariants_;
  std::unique_ptr<Model> projection_;
  Once makeAutomaton_;
  Once makeProjection_;
  Once makeInvariants_;
};

/// Has Z3 check that the automaton covers every run.
void confirmAutomaton(const automaton::Automaton &automaton, Prover &prover);

} // namespace atomc::verify
