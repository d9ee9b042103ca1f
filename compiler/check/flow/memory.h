#pragma once

#include "check/flow/value.h"

#include <array>
#include <cstring>
#include <memory>
#include <vector>

namespace atomc::audit {

/// A stretch of RAM: the stack, a buffer, or a section of the image.
struct Region {
  std::uint32_t address = 0;
  std::uint32_t size = 0;
  /// The index of its first cell.
  std::uint32_t first = 0;
  /// The least offset that any path has accessed; `size` if none has.
  std::uint32_t lowestAccess = 0;

  bool accessed() const { return lowestAccess < size; }
};

/// The cells of all regions in one array, with snapshots that share their unchanged pages.
class Memory {
public:
  static constexpr unsigned pageCells = 128;
  using Page = std::array<Cell, pageCells>;
  /// The pages in the order in which they were first written. Those past its end are pristine.
  using Snapshot = std::vector<std::shared_ptr<const Page>>;

  /// Returns the region's number. An overlap with another is an Error.
  unsigned addRegion(std::uint32_t address, std::uint32_t size, Cell fill);
  Region &region(unsigned number) { return regions_[number]; }

  /// The region that holds all of these bytes, or null.
  Region *find(std::uint32_t address, std::uint32_t bytes) {
    for (Region &region : regions_) {
      const std::uint32_t offset = address - region.address;
      if (offset < region.size && bytes <= region.size - offset)
        return &region;
    }
    return nullptr;
  }

  std::size_t size() const { return cells_.size(); }
  Cell operator[](std::uint32_t index) const { return cells_[index]; }
  void set(std::uint32_t index, Cell cell) {
    if (!tracked_[index / pageCells])
      track(index / pageCells);
    cells_[index] = cell;
  }

  bool holds(std::uint32_t first, const std::vector<Cell> &cells) const {
    return std::memcmp(&cells_[first], cells.data(), cells.size() * sizeof(Cell)) == 0;
  }
  /// Each of these cells must have been `set` before.
  void setAgain(std::uint32_t first, const std::vector<Cell> &cells) {
    std::ranges::copy(cells, &cells_[first]);
  }

  Snapshot snapshot();
  void restore(const Snapshot &snapshot);

  /// A page of a snapshot by its position there, and the index of that page's first cell.
  const std::shared_ptr<const Page> &page(const Snapshot &snapshot, std::size_t position) const;
  std::uint32_t firstCell(std::size_t position) const { return order_[position] * pageCells; }
  Cell cell(const Snapshot &snapshot, std::uint32_t index) const;

private:
  void track(std::uint32_t page);
  std::shared_ptr<const Page> copyPage(std::uint32_t first) const;

  std::vector<Region> regions_;
  std::vector<Cell> cells_;
  /// For each page, one more than its position in snapshots; 0 until it is written.
  std::vector<std::uint32_t> tracked_;
  std::vector<std::uint32_t> order_;
  Snapshot pristine_;
  Snapshot latest_;
};

} // namespace atomc::audit
