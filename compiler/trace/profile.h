#pragma once

#include "trace/detectors.h"

#include <optional>

namespace atomc::trace {

/// The levels at each position of a round, or of a trace.
using Row = std::vector<std::uint8_t>;

/// Rows of known secrets, in bounded memory: when it is full, `narrow` gives up the half of the
/// positions that have told least, to make room for more rows.
class Profile {
public:
  /// It is full at `capacity` levels, unless that leaves too few rows to judge positions by.
  explicit Profile(std::size_t positions, std::size_t capacity = 1 << 26);

  void add(const Row &row);
  std::size_t rows() const { return rows_.size(); }
  bool full() const;
  /// Forgets the positions that are not marked.
  void keepOnly(const std::vector<bool> &positions);

  /// `settled` marks the rows that pairs are sought in. If it is empty, none are.
  void narrow(const std::vector<Hypothesis> &hypotheses, const std::vector<bool> &settled);
  /// Detectors of single samples, and of pairs. It uses the profile up.
  std::pair<Detectors, Detectors> learn(const std::vector<Hypothesis> &hypotheses,
                                        const std::vector<bool> &settled, double noise);

private:
  Columns takeColumns();
  std::vector<Pair> pairsOf(const Columns &columns, const std::vector<Hypothesis> &hypotheses,
                            const std::vector<bool> &settled);

  /// The positions behind each entry of a row. It is empty while entry i is position i.
  std::vector<std::vector<std::uint32_t>> groups_;
  std::size_t positions_;
  std::size_t capacity_;
  std::vector<bool> wanted_;
  std::vector<Row> rows_;
  /// Those that were found before positions were given up. An operand's probe is a position here.
  std::optional<std::vector<Pair>> pairs_;
};

} // namespace atomc::trace
