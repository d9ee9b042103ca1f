#pragma once

#include "trace/detectors.h"
#include "trace/device.h"

#include <variant>

/// What the samples of a trace might follow.
namespace atomc::trace {

/// A number that the choices of a round decide, with those of the round before.
struct ChoiceGuess {
  enum class Kind { Equals, Weight, Repeats, Distance, Class };

  Kind kind = Kind::Equals;
  Slot slot;
  /// What it equals, or the number of its classes.
  std::uint32_t value = 0;
  /// Whether it is about the round before.
  bool earlier = false;
  /// The bits of the choice that are compared. Code often selects by a few bits at a time.
  std::uint32_t mask = ~0U;

  /// A choice that was not made equals nothing, and has no weight.
  int of(const Choices &own, const Choices &before) const;
};

/// A number that a few bits of a secret decide.
struct KeyGuess {
  enum class Kind {
    /// Of `second` bits from `first` on.
    Weight,
    /// Whether the bits `first` and `second` differ.
    Change,
    /// Whether the `nibbleBits` from `first` on equal `second`.
    Nibble,
  };
  static constexpr unsigned nibbleBits = 4;

  Kind kind = Kind::Weight;
  unsigned first = 0;
  unsigned second = 0;

  int of(const mpz_class &secret) const;
  std::string describe(const std::string &secret) const;
};

/// A round of the profile. The one before it in the list is the round before, unless its number is
/// 0.
struct LabelledRound {
  unsigned number = 0;
  Choices choices;
};

/// A trace of the profile: its secrets, and the choices that each run makes outside its rounds.
struct LabelledTrace {
  std::vector<mpz_class> secrets;
  std::vector<Choices> outside;
};

struct RoundHypotheses {
  std::vector<ChoiceGuess> guesses;
  /// One for each guess.
  std::vector<Hypothesis> hypotheses;

  /// Every one that varies, and not only with the round's number. Of two that are the same in all
  /// rounds, or opposite, it keeps one.
  explicit RoundHypotheses(const std::vector<LabelledRound> &rounds);
};

struct TraceHypotheses {
  struct Guess {
    /// Also the run that a choice belongs to.
    unsigned secret = 0;
    std::variant<KeyGuess, ChoiceGuess> about;
  };

  std::vector<Guess> guesses;
  std::vector<Hypothesis> hypotheses;

  /// Where no schedule says what is chosen, they include the usual digits.
  TraceHypotheses(const std::vector<LabelledTrace> &traces, const std::vector<Secret> &secrets);
};

} // namespace atomc::trace
