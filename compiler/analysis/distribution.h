#pragma once

#include "automaton/polyhedron.h"
#include "support/deadline.h"

#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

/// What the counts of rounds and of a queue's entries share, as they follow the runs at one k.
namespace atomc::analysis {

/// Probabilities that should add up to 1 miss it by far less than this, and wrong ones by far more.
constexpr double roundingError = 1e-9;

/// The one value that a form has where a run stands.
inline automaton::Whole valueIn(const automaton::Polyhedron &region,
                                const automaton::Affine &form) {
  if (const std::optional<automaton::Whole> value = region.onlyValue(form))
    return *value;
  throw GaveUp("its path depends on a counter that is not finite");
}

/// The distribution of a count, over some of the runs.
struct Distribution {
  /// The least and the most that are possible, however unlikely.
  unsigned long fewest = ~0UL;
  unsigned long most = 0;
  /// The probabilities of `first` and of each larger number.
  unsigned long first = 0;
  std::vector<double> masses;

  static Distribution zero(double mass = 1) { return {0, 0, 0, {mass}}; }
  double total() const { return std::accumulate(masses.begin(), masses.end(), 0.0); }

  /// Takes in other runs, with their counts raised by `shift`.
  void add(const Distribution &other, double probability, unsigned shift = 0) {
    fewest = std::min(fewest, other.fewest + shift);
    most = std::max(most, other.most + shift);
    const unsigned long from = other.first + shift;
    if (other.masses.empty())
      return;
    if (masses.empty())
      first = from;
    if (from < first)
      masses.insert(masses.begin(), std::exchange(first, from) - from, 0);
    masses.resize(std::max(masses.size(), from - first + other.masses.size()));
    double *mass = masses.data() + (from - first);
    for (const double theirs : other.masses)
      *mass++ += probability * theirs;
  }

  /// Drops the tails below `negligible`.
  void trim(double negligible) {
    while (!masses.empty() && masses.back() < negligible)
      masses.pop_back();
    const auto kept = std::ranges::find_if(masses, [&](double p) { return p >= negligible; });
    first += kept - masses.begin();
    masses.erase(masses.begin(), kept);
  }

  /// Among these runs. The entropy is Shannon's, in bits.
  std::pair<double, double> meanAndEntropy() const {
    const double all = total();
    double mean = 0;
    double entropy = 0;
    for (std::size_t at = 0; at < masses.size(); ++at)
      if (const double share = masses[at] / all; share > 0) {
        mean += share * static_cast<double>(first + at);
        entropy -= share * std::log2(share);
      }
    return {mean, entropy};
  }
};

} // namespace atomc::analysis
