#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace atomc::trace {

/// The samples [begin, end) of a trace, or such positions of a round.
struct Stretch {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
};

/// An instruction, and the instruction of the driver that led to it. For the driver's own, the two
/// are the same.
struct Site {
  std::uint32_t address = 0;
  std::uint32_t caller = 0;

  auto operator<=>(const Site &) const = default;
};

/// Numbers the instructions of a round, or of a trace, as positions that mean the same in every
/// other. A piece is one instruction of the driver, or one whole call that it makes, and the n-th
/// piece at an address matches the n-th at that address elsewhere. Even uniform code needs this: a
/// shift by a public count can make one round longer than the next.
class Alignment {
public:
  using Addresses = std::span<const std::uint32_t>;

  /// So many samples in a row lie at so many positions in a row.
  struct Match {
    std::size_t position = 0;
    std::size_t sample = 0;
    std::size_t count = 0;
  };

  /// `driver` is indexed by half an address, and must outlive this.
  explicit Alignment(const std::vector<bool> &driver) : driver_(driver) {}

  /// Gives positions to the pieces that have none yet.
  void learn(Addresses addresses, std::span<const Stretch> stretches);
  /// Leaves out the samples that have no position.
  std::vector<Match> match(Addresses addresses, std::span<const Stretch> stretches);

  std::size_t size() const { return sites_.size(); }
  const std::vector<Site> &sites() const { return sites_; }
  /// The positions that every match so far has had.
  const std::vector<bool> &shared() const { return shared_; }

private:
  struct Place {
    std::uint32_t position = 0;
    std::uint32_t count = 0;
  };
  /// The pieces at one address.
  struct Visits {
    llvm::SmallVector<Place, 1> places;
    std::size_t next = 0;
  };

  template <class Action>
  void forEachPiece(Addresses addresses, std::span<const Stretch> stretches, const Action &action);

  const std::vector<bool> &driver_;
  llvm::DenseMap<std::uint32_t, Visits> visits_;
  std::vector<Site> sites_;
  std::vector<bool> shared_;
};

/// Puts samples at their positions, and leaves the rest of the row as it is.
template <class Sample>
void place(const std::vector<Alignment::Match> &matches, const std::vector<Sample> &samples,
           std::vector<Sample> &row) {
  for (const auto &[position, sample, count] : matches)
    std::copy_n(&samples[sample], count, &row[position]);
}

} // namespace atomc::trace
