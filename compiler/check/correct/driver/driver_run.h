#pragma once

#include "check/correct/driver/control.h"
#include "check/correct/driver/meanings.h"
#include "check/correct/routine_proof.h"

namespace atomc::audit::exact {

/// Whether a condition is about elements or bytes, and not about control.
bool isTest(const Formula &formula);

/// Runs a driver's machine code. The contracts of the runtime stand in for its calls, and give each
/// element that they write its meaning.
///
/// Secret control must be as a contract needs it for every input. Whatever else it needs decides
/// only whether its outputs mean anything, since a routine is proved to be harmless for any
/// numbers.
///
/// With a Theory it runs a function of the runtime instead. A call whose needs are not all met,
/// control among them, then gives garbage.
class DriverRun {
public:
  DriverRun(ExactDomain &core, const StandIns &calls, std::size_t mostWork);

  /// Runs until the call returns, or until it is about to enter `pause`. Tells whether it returned.
  /// It throws Undecided where it would have to know a condition.
  bool runTo(std::optional<std::uint32_t> pause = std::nullopt);

  /// What the bytes of a word stand for; garbage if they are no element.
  Node meaningOf(Word word) const;
  /// The number that they are, as a value such as `encoded` gives. Equal nodes are equal numbers.
  Node contentOf(Word word);
  /// Whether such bytes pass a test.
  Node passes(const std::string &test, Node content);
  /// A word that is known to have this content, if there is one.
  std::optional<Word> wordWith(Node content) const;
  /// A new word that stands for this.
  Word wordFor(Node meaning, unsigned width);
  void giveMeaning(Word word, Node when, Node meaning);
  /// The meanings of the bytes of an input, of a result, and of zeros.
  Node decoded(Word bytes);
  Node integer(Word bytes);
  Node encoded(Node meaning) { return meanings.apply("encoded", meaning); }
  Node zeros() { return meanings.named("zeros"); }

  // The terms of contracts.
  bool meetsNeed(const Formula &conjunct, const Words &words);
  std::optional<Node> testOf(const Formula &formula, const Words &words);
  Node conditionOf(const Formula &formula, const Words &words);
  Node valueOf(const Formula &formula, const Words &words);
  Node contentOf(const Formula &formula, const Words &words);
  /// Takes a relation such as `(is_base b)` for true.
  void relate(const Formula &relation, const Words &words) {
    relations_.insert(describe(relation, words));
  }

  /// Narrows the inputs under study. Meanings matter only where `matters` holds too.
  void follow(Node condition, Node matters);

  ExactDomain &core;
  Terms terms;
  Diagrams diagrams;
  Control control{diagrams};
  Meanings meanings{diagrams};
  /// What holds of the variables in the runs under study.
  Node &path = meanings.path;

  /// The context that a set-up has made: its members, when it is ready, and the bytes of its
  /// modulus if they were passed.
  Words context;
  Node ready = Diagrams::no;
  std::optional<Word> modulus;

  /// The meaning of the base and whether it is a unit, if the schedule needs one.
  std::map<Node, Node> unitBases;

  /// In order, the elements that were made from constant bytes, or that are arbitrary.
  std::vector<Node> decodedConstants;

  /// In order, the units that selections have multiplied by.
  std::vector<Node> scales;

  std::set<Use> uses;
  Deadline deadline = Deadline::never();

private:
  /// How much is known of a call.
  struct Trust {
    /// Whether a formula holds whatever its numbers are, and so also where meanings do not matter.
    bool always = false;
    /// Whether no operand that should be an element is garbage.
    bool whole = false;
  };

  void summarize(Callee &callee);
  void assumeAsFarAsMet(Callee::Call &call);
  void assume(const Formula &formula, Node when, Trust trust, Callee::Call &call);
  void assumeEqual(const Formula &conjunct, Node when, bool always, Callee::Call &call);
  Node integerOf(const Formula &formula, const Words &words);
  std::string describe(const Formula &formula, const Words &words) const;

  const StandIns &calls_;
  unsigned stretches_ = 0;
  /// The bit of the last word that had no one value, though the run needed one.
  std::optional<Node> undecided_;
  std::map<const Term *, Node> meanings_, contents_;
  /// What contracts have given of numbers that there is no other rule for, as `describe` has it.
  /// It holds wherever meanings matter.
  std::set<std::string> relations_;
};

} // namespace atomc::audit::exact
