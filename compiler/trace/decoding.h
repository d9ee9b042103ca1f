#pragma once

#include "trace/hypotheses.h"

/// From what the detectors estimate in one trace back to a secret.
namespace atomc::trace {

/// What one detector says of a guess.
template <class Guess> struct Clue {
  const Guess *guess = nullptr;
  const Detector *detector = nullptr;
  double estimate = 0;

  double evidence(int value) const { return detector->evidence(estimate, value); }
};

/// For each bit, the log of the odds that it is 1.
using Odds = std::vector<double>;

/// Adds the clues to what is known beforehand.
Odds weighBits(Odds odds, const std::vector<Clue<KeyGuess>> &clues);

/// The exponent whose run the evidence supports best, by Viterbi's algorithm on the likeliest
/// states. It is not told to end where the rounds do, since their number is public or declared.
/// Throws GaveUp if the trellis is too wide.
mpz_class decodeRun(Trellis &trellis, const Odds &odds,
                    const std::vector<Clue<ChoiceGuess>> &outside,
                    const std::vector<std::vector<Clue<ChoiceGuess>>> &rounds);

mpz_class likeliest(const Odds &odds);

} // namespace atomc::trace
