#include "trace/profile.h"

#include "trace/pairs.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace atomc::trace {

Profile::Profile(std::size_t positions, std::size_t capacity)
    : positions_(positions), capacity_(capacity), wanted_(positions, true) {}

void Profile::add(const Row &row) {
  Row &kept = rows_.emplace_back();
  if (groups_.empty())
    kept = row;
  kept.reserve(groups_.size());
  for (const std::vector<std::uint32_t> &group : groups_)
    kept.push_back(row[group.front()]);
}

bool Profile::full() const {
  constexpr std::size_t leastRowsToNarrow = 48;
  return rows() >= leastRowsToNarrow && rows() * rows_.back().size() >= capacity_;
}

void Profile::keepOnly(const std::vector<bool> &positions) {
  wanted_ = positions;
}

Columns Profile::takeColumns() {
  Columns columns{.rows = rows()};
  const std::size_t count = columns.rows;
  const std::size_t width = rows_.front().size();
  // Turning a strip at a time keeps both sides in the cache.
  constexpr std::size_t strip = 64;
  Row turned(strip * count);
  llvm::DenseMap<std::uint64_t, unsigned> numbers;
  columns.levels.reserve(width * count);
  for (std::size_t first = 0; first < width; first += strip) {
    const std::size_t entries = std::min(strip, width - first);
    for (std::size_t row = 0; row < count; ++row) {
      const std::uint8_t *from = &rows_[row][first];
      std::uint8_t *to = &turned[row];
      for (std::size_t i = 0; i < entries; ++i)
        to[i * count] = from[i];
    }
    for (std::size_t i = 0; i < entries; ++i) {
      const llvm::ArrayRef column(&turned[i * count], count);
      if (column.drop_front() == column.drop_back())
        continue;
      std::vector<std::uint32_t> group{static_cast<std::uint32_t>(first + i)};
      if (!groups_.empty())
        group = groups_[first + i];
      std::erase_if(group, [&](std::uint32_t position) { return !wanted_[position]; });
      if (group.empty())
        continue;
      const auto [entry, isNew] =
          numbers.try_emplace(llvm::xxh3_64bits(column) >> 2, numbers.size());
      if (isNew) {
        columns.levels.insert(columns.levels.end(), column.begin(), column.end());
        Series series(column.begin(), column.end());
        series.resize(paddedLength(count));
        const Spread spread(series, count);
        columns.probes.push_back(
            {{}, static_cast<float>(spread.mean), static_cast<float>(std::sqrt(spread.variance))});
      }
      std::vector<std::uint32_t> &positions = columns.probes[entry->second].positions;
      positions.insert(positions.end(), group.begin(), group.end());
    }
  }
  rows_.clear();
  return columns;
}

std::vector<Pair> Profile::pairsOf(const Columns &columns,
                                   const std::vector<Hypothesis> &hypotheses,
                                   const std::vector<bool> &settled) {
  if (settled.empty() || columns.probes.empty())
    return {};
  if (!pairs_) {
    const std::vector<Pair> pairs = findPairs(columns, hypotheses, settled);
    for (Pair &pair : pairs_.emplace(pairs))
      for (Operand *operand : {&pair.first, &pair.second})
        operand->probe = columns.probes[operand->probe].positions.front();
    return pairs;
  }
  std::vector<unsigned> probeAt(positions_);
  for (unsigned probe = 0; probe < columns.probes.size(); ++probe)
    for (const std::uint32_t position : columns.probes[probe].positions)
      probeAt[position] = probe;
  std::vector<Pair> pairs = *pairs_;
  for (Pair &pair : pairs)
    for (Operand *operand : {&pair.first, &pair.second})
      operand->probe = probeAt[operand->probe];
  return pairs;
}

void Profile::narrow(const std::vector<Hypothesis> &hypotheses, const std::vector<bool> &settled) {
  const std::size_t room = std::max<std::size_t>(1, rows_.front().size() / 2);
  const Columns columns = takeColumns();
  std::vector<unsigned> order(columns.probes.size());
  std::iota(order.begin(), order.end(), 0);
  if (order.size() > room) {
    std::vector<double> merits = meritsOf(columns, hypotheses);
    // A sample of a pair may tell nothing by itself.
    std::set<std::uint32_t> paired;
    for (const Probe &probe :
         learnPairs(columns, pairsOf(columns, hypotheses, settled), hypotheses, 0).probes)
      paired.insert(probe.positions.front());
    for (const unsigned probe : order)
      merits[probe] += paired.contains(columns.probes[probe].positions.front()) ? 1 : 0;
    std::ranges::sort(order, std::greater(), [&](unsigned probe) { return merits[probe]; });
    order.resize(room);
    std::ranges::sort(order);
  }
  groups_.clear();
  rows_.assign(columns.rows, Row(order.size()));
  for (const unsigned probe : order) {
    const std::uint8_t *levels = columns.column(probe);
    for (std::size_t row = 0; row < columns.rows; ++row)
      rows_[row][groups_.size()] = levels[row];
    groups_.push_back(columns.probes[probe].positions);
  }
  // If nothing varies, one constant entry stands for all.
  if (groups_.empty()) {
    groups_ = {{0}};
    wanted_.assign(positions_, false);
    rows_.assign(columns.rows, Row(1));
  }
}

std::pair<Detectors, Detectors> Profile::learn(const std::vector<Hypothesis> &hypotheses,
                                               const std::vector<bool> &settled, double noise) {
  const Columns columns = takeColumns();
  return {learnSingles(columns, hypotheses, noise),
          learnPairs(columns, pairsOf(columns, hypotheses, settled), hypotheses, noise)};
}

} // namespace atomc::trace
