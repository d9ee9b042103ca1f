#pragma once

#include "trace/decoding.h"
#include "trace/profile.h"
#include "trace/statistics.h"

namespace atomc::trace {

/// How well an attack guesses a secret from one trace.
struct Score {
  /// Why it could not be run, which is no pass. If this is empty, it was.
  std::string notRun;
  /// The secret that it reads best.
  std::string secret;
  /// The share of the bits that it gets right, and how far chance may have moved that.
  double right = 0;
  double margin = 0;
  /// The share of the traces in which it gets all right.
  double wholeKeys = 0;
  /// The bits that were guessed in each trace, and the share for each bit of the secret; -1 for
  /// one that was not guessed.
  double bits = 0;
  std::vector<double> byBit;
  /// The samples that it uses.
  std::vector<Leak> leaks;

  bool beatsChance() const { return notRun.empty() && right > 0.5 + margin; }
};

/// The two profiled attacks on one trace, in both models: on single samples, and on products of two
/// samples of a round. First it learns from traces of known secrets, and then it guesses others.
class SingleTraceAttacks {
public:
  struct Results {
    ByModel<Score> single;
    ByModel<Score> pairs;
    /// What the length of a trace gives by itself, if that varies.
    std::optional<double> fromLength;
  };

  /// The capture shows where the positions lie.
  SingleTraceAttacks(Device &device, const Capture &first, double noise, bool seekPairs);

  /// Whether more traces would be learnt from.
  bool wantsMore() const;
  void profile(const Capture &capture);
  /// Gives the number of traces that it has learnt from.
  std::size_t learn();
  void attack(const Capture &capture, Chance &chance);
  Results results() const;

private:
  /// The guesses of one secret by one attack.
  struct Tally {
    std::vector<unsigned> tried;
    std::vector<unsigned> right;
    /// Of each trace's share of right bits.
    Moments shares;
    unsigned whole = 0;
  };
  struct Attack {
    Detectors rounds;
    Detectors outside;
    std::vector<Tally> tallies;
    std::string notRun;
  };

  ByModel<Row> rowOfRound(const Capture &capture, const Run &run, std::size_t number);
  ByModel<Row> rowOfOutside(const Capture &capture);
  std::vector<bool> settledRounds() const;
  void weighPriors();
  void guess(Attack &attack, const Capture &capture, const std::vector<float> &outside,
             const std::vector<std::vector<std::vector<float>>> &rounds, bool pairs);
  void count(Tally &tally, unsigned secret, const mpz_class &wrong, const mpz_class &scored) const;
  Score scoreOf(const Attack &attack) const;
  std::vector<Leak> leaksOf(const Attack &attack) const;

  Device &device_;
  double noise_;
  bool seekPairs_;
  Alignment roundAlignment_;
  Alignment outsideAlignment_;
  /// What stands at a position that a round lacks: the level that was first seen there.
  ByModel<Row> fillers_;
  std::size_t firstRoundLength_ = 0;

  std::vector<LabelledRound> rounds_;
  std::vector<LabelledTrace> traces_;
  std::vector<double> lengths_;
  std::vector<Profile> roundProfiles_;
  std::vector<Profile> outsideProfiles_;

  std::optional<RoundHypotheses> roundHypotheses_;
  std::optional<TraceHypotheses> traceHypotheses_;
  /// For each secret: what is known beforehand, and the bits that are as often 0 as 1.
  std::vector<Odds> priors_;
  std::vector<mpz_class> fairBits_;
  ByModel<Attack> single_;
  ByModel<Attack> pairs_;

  /// A line through the first secret's weight against the trace's length.
  double meanLength_ = 0;
  double weightPerSample_ = 0;
  Tally lengthTally_;
};

} // namespace atomc::trace
