#include "trace/pairs.h"

#include <llvm/ADT/DenseMap.h>

#include <algorithm>
#include <cmath>
#include <queue>
#include <set>

namespace atomc::trace {
namespace {

/// That each search takes from each kind of row.
constexpr std::size_t mostPairs = 96;
/// Fewer rows than this agree by chance.
constexpr std::size_t leastRows = 6;

using Rows = std::vector<unsigned>;

class PairSearch {
public:
  explicit PairSearch(const Columns &columns) : columns_(columns) {
    for (unsigned probe = 0; probe < columns.probes.size(); ++probe)
      for (const bool earlier : {false, true})
        operands_.push_back({probe, earlier});
    // The clearest come first: those that vary most, and are seen most often.
    std::ranges::sort(operands_, std::greater(), [&](const Operand &operand) {
      const Probe &probe = columns.probes[operand.probe];
      return probe.deviation * probe.deviation * static_cast<float>(probe.positions.size()) *
             (operand.earlier ? 0.5F : 1);
    });
  }

  /// Operands that are equal in each row inside, and not outside. Hashing finds them among all
  /// positions, in linear time.
  void findCollisions(const Rows &inside, const Rows &outside) {
    constexpr std::size_t hashedRows = 20, checkedRows = 16;
    const std::span hashed(inside.data(), std::min(inside.size(), hashedRows));
    const std::span checked(outside.data(), std::min(outside.size(), checkedRows));
    llvm::DenseMap<std::uint64_t, Operand> seen;
    std::size_t count = 0;
    for (const Operand &operand : operands_) {
      const Levels levels = levelsOf(operand);
      std::uint64_t hash = 0;
      std::size_t changes = 0;
      for (const unsigned row : hashed) {
        hash = (hash + levels[row]) * 0x9e3779b97f4a7c15;
        changes += levels[row] != levels[hashed[0]];
      }
      if (3 * changes < hashed.size())
        continue;
      const auto [entry, isNew] = seen.try_emplace(hash >> 2, operand);
      if (isNew)
        continue;
      const Levels other = levelsOf(entry->second);
      const std::size_t apart =
          std::ranges::count_if(checked, [&](unsigned row) { return levels[row] != other[row]; });
      if (4 * apart < checked.size())
        continue;
      found.insert(std::minmax(operand, entry->second));
      if (++count == mostPairs)
        return;
    }
  }

  /// The pairs whose covariance differs most between the two kinds. This also finds operands that
  /// are only alike, but tries each with each, and so takes as many of the clearest as `work`
  /// multiplications allow.
  void findCovariances(const Rows &inside, const Rows &outside, double work) {
    constexpr std::size_t mostRows = 256, mostOperands = 4096;
    const std::size_t half = std::min({inside.size(), outside.size(), mostRows});
    const std::size_t length = paddedLength(2 * half);
    const std::size_t count =
        std::min({operands_.size(), mostOperands,
                  static_cast<std::size_t>(std::sqrt(2 * work / static_cast<double>(length)))});
    Series plain(count * length);
    Series signs(count * length);
    for (std::size_t i = 0; i < count; ++i) {
      const Probe &probe = columns_.probes[operands_[i].probe];
      const Levels levels = levelsOf(operands_[i]);
      for (std::size_t at = 0; at < 2 * half; ++at) {
        const float level = levels[at < half ? inside[at] : outside[at - half]];
        const auto value = static_cast<std::int16_t>(
            32 * std::clamp((level - probe.mean) / probe.deviation, -3.0F, 3.0F));
        plain[i * length + at] = value;
        signs[i * length + at] = static_cast<std::int16_t>(at < half ? value : -value);
      }
    }
    using Scored = std::tuple<std::int64_t, std::size_t, std::size_t>;
    std::priority_queue<Scored, std::vector<Scored>, std::greater<>> best;
    std::int64_t bar = 0;
    for (std::size_t i = 0; i < count; ++i)
      for (std::size_t j = 0; j <= i; ++j) {
        const std::int64_t score = std::abs(dot(&signs[i * length], &plain[j * length], length));
        if (score <= bar)
          continue;
        best.emplace(score, i, j);
        if (best.size() > mostPairs) {
          bar = std::get<0>(best.top());
          best.pop();
        }
      }
    for (; !best.empty(); best.pop())
      found.insert(
          std::minmax(operands_[std::get<1>(best.top())], operands_[std::get<2>(best.top())]));
  }

  std::set<Pair> found;

private:
  struct Levels {
    const std::uint8_t *column;
    unsigned delay;

    std::uint8_t operator[](unsigned row) const { return column[row - delay]; }
  };

  Levels levelsOf(const Operand &operand) const {
    return {columns_.column(operand.probe), operand.earlier ? 1U : 0U};
  }

  const Columns &columns_;
  std::vector<Operand> operands_;
};

} // namespace

std::vector<Pair> findPairs(const Columns &columns, const std::vector<Hypothesis> &hypotheses,
                            const std::vector<bool> &settled) {
  // A multiplication takes about a thousandth of the time that simulating an instruction does.
  constexpr double workPerLevel = 1000, mostWork = 2e10;
  const double work =
      std::min(mostWork, workPerLevel * static_cast<double>(columns.levels.size())) /
      std::max<double>(1, std::ranges::count_if(hypotheses, &Hypothesis::partitions));
  PairSearch search(columns);
  for (const Hypothesis &hypothesis : hypotheses) {
    Rows rows[2];
    for (unsigned row = 1; hypothesis.partitions && row < columns.rows; ++row)
      if (settled[row])
        rows[hypothesis.values[row]].push_back(row);
    if (std::min(rows[0].size(), rows[1].size()) < leastRows)
      continue;
    // All but one of many digits are no kind of their own.
    for (const unsigned kind : {0, 1})
      if (rows[kind].size() <= 4 * rows[1 - kind].size())
        search.findCollisions(rows[kind], rows[1 - kind]);
    search.findCovariances(rows[1], rows[0], work);
  }
  return {search.found.begin(), search.found.end()};
}

} // namespace atomc::trace
