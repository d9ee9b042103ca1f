#pragma once

#include "check/correct/control.h"
#include "check/correct/meanings.h"
#include "check/correct/routine_proof.h"

namespace atomc::audit::exact {

/// Runs a driver's machine code. The contracts of the runtime stand in for its calls, and give each
/// element that they write its meaning.
///
/// Secret control must be as a contract needs it for every input. Whatever else it needs decides
/// only whether its outputs mean anything, since a routine is proved to be harmless for any
/// numbers.
class DriverRun {
public:
  DriverRun(ExactDomain &core, const StandIns &calls, std::size_t mostWork);

  /// Runs until the call returns, or until it is about to enter `pause`. Tells whether it returned.
  bool runTo(std::optional<std::uint32_t> pause = std::nullopt);

  /// What the bytes of a word stand for; garbage if they are no element, and no result.
  Node meaningOf(Word word) const;
  /// A new word that stands for this.
  Word wordFor(Node meaning, unsigned width);
  /// The meanings of the bytes of an input, of a result, and of zeros.
  Node decoded(Word bytes);
  Node encoded(Node meaning) { return meanings.apply("encoded", meaning); }
  Node zeros() { return meanings.named("zeros"); }

  /// Narrows the inputs under study. Meanings matter only where `matters` holds too.
  void follow(Node condition, Node matters);

  ExactDomain &core;
  Terms terms;
  Diagrams diagrams;
  Control control{diagrams};
  Meanings meanings{diagrams};
  /// What holds of the variables in the runs under study.
  Node path = Diagrams::yes;

  /// The context that a set-up has made: its members, when it is ready, and the bytes of its
  /// modulus if they were passed.
  Words context;
  Node ready = Diagrams::no;
  std::optional<Word> modulus;

  /// The meaning of the base and whether it is a unit, if the schedule needs one.
  std::optional<std::pair<Node, Node>> unitBase;

  /// In order, the elements that were made from constant bytes.
  std::vector<Node> decodedConstants;

  std::set<Use> uses;

private:
  void summarize(Callee &callee);
  bool meetsNeed(const Formula &conjunct, const Callee::Call &call);
  void assume(const Formula &formula, Node when, bool always, Callee::Call &call);
  void assumeEqual(const Formula &conjunct, Node when, bool always, Callee::Call &call);
  Node conditionOf(const Formula &formula, const Words &words);
  Node integerOf(const Formula &formula, const Words &words);
  Node valueOf(const Formula &formula, const Words &words);
  std::string describe(const Formula &formula, const Words &words) const;

  const StandIns &calls_;
  std::map<const Term *, Node> meanings_;
  /// For a number that is no element: the term of the contract that it equals.
  std::map<const Term *, std::string> descriptions_;
};

} // namespace atomc::audit::exact
