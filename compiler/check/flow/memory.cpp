#include "check/flow/memory.h"

#include "support/diagnostic.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::audit {

unsigned Memory::addRegion(std::uint32_t address, std::uint32_t size, Cell fill) {
  for (const Region &other : regions_)
    if (address - other.address < other.size || other.address - address < size)
      throw Error("the image has data at 0x" + llvm::utohexstr(address, true) +
                      " that overlaps other memory",
                  "keep its variables in the chip's internal RAM");
  regions_.push_back({address, size, static_cast<std::uint32_t>(cells_.size()), size});
  cells_.resize(cells_.size() + (size + pageCells - 1) / pageCells * pageCells, fill);
  tracked_.resize(cells_.size() / pageCells);
  return regions_.size() - 1;
}

std::shared_ptr<const Memory::Page> Memory::copyPage(std::uint32_t first) const {
  auto copy = std::make_shared<Page>();
  std::copy_n(&cells_[first], pageCells, copy->begin());
  return copy;
}

void Memory::track(std::uint32_t page) {
  order_.push_back(page);
  tracked_[page] = order_.size();
  pristine_.push_back(copyPage(page * pageCells));
  latest_.push_back(pristine_.back());
}

Memory::Snapshot Memory::snapshot() {
  for (std::size_t position = 0; position < order_.size(); ++position)
    if (!std::equal(latest_[position]->begin(), latest_[position]->end(),
                    &cells_[firstCell(position)]))
      latest_[position] = copyPage(firstCell(position));
  return latest_;
}

void Memory::restore(const Snapshot &snapshot) {
  for (std::size_t position = 0; position < order_.size(); ++position) {
    latest_[position] = page(snapshot, position);
    std::ranges::copy(*latest_[position], &cells_[firstCell(position)]);
  }
}

const std::shared_ptr<const Memory::Page> &Memory::page(const Snapshot &snapshot,
                                                        std::size_t position) const {
  return position < snapshot.size() ? snapshot[position] : pristine_[position];
}

Cell Memory::cell(const Snapshot &snapshot, std::uint32_t index) const {
  const std::uint32_t tracked = tracked_[index / pageCells];
  return tracked ? (*page(snapshot, tracked - 1))[index % pageCells] : cells_[index];
}

} // namespace atomc::audit
