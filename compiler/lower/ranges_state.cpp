#include "lower/ranges_state.h"

#include <algorithm>
#include <cassert>
#include <tuple>
#include <utility>

namespace atomc::lower::ranges {
namespace {

/// After this many jumps to thresholds, a class's bounds jump to the 64-bit limits.
constexpr unsigned maxThresholdJumps = 64;

std::pair<std::strong_ordering, std::strong_ordering> signsOf(const IntegerSet &set) {
  return {set.low() <=> 0, set.high() <=> 0};
}

/// Whether a set may be that of a window or a short count, and not of a cursor at a long exponent.
bool isNear(const IntegerSet &set) {
  constexpr Bounds near{-128, 128};
  return set.bounds().within(near);
}

template <class Classes, class Project>
std::size_t countDistinct(const Classes &classes, const Project &project) {
  std::set<std::decay_t<decltype(project(classes[0].exact))>> seen;
  for (const Partition::Class &each : classes)
    seen.insert(project(each.exact));
  return seen.size();
}

} // namespace

void State::moveBits(Slot slot, Wide step) {
  if (!fits(step))
    return forgetBits(slot);
  for (KnownBit &bit : bits) {
    if (bit.index.slot != slot)
      continue;
    const Wide offset = bit.index.offset - bit.index.scale * step;
    if (!fits(offset))
      return forgetBits(slot);
    bit.index.offset = static_cast<std::int64_t>(offset);
  }
}

void State::forgetBits(Slot slot) {
  llvm::erase_if(bits, [&](const KnownBit &bit) { return bit.index.slot == slot; });
}

void State::truncate(Slot size) {
  cells.truncate(size);
  llvm::erase_if(bits, [&](const KnownBit &bit) {
    return bit.index.slot >= size && bit.index.slot != Affine::noSlot;
  });
}

void Partition::add(States states) {
  for (State &state : states)
    add(std::move(state));
}

void Partition::add(State state) {
  Class added{std::move(state)};
  if (thresholds_)
    added.widened = added.exact;
  insert(std::move(added));
  while (classes_.size() > capacity_) {
    if (distances_.empty())
      mergeMostVaried();
    else
      mergeFarthest();
    regroup();
  }
}

bool Partition::sameClass(const State &a, const State &b) const {
  assert(a.cells.size() == b.cells.size());
  if (a.bits != b.bits)
    return false;
  for (Slot slot = 0; slot < a.cells.size(); ++slot)
    if (a.cells[slot] != b.cells[slot] &&
        (!merged_.contains(slot) ||
         (keepsSigns_ && signsOf(a.cells[slot]) != signsOf(b.cells[slot]))))
      return false;
  return true;
}

/// No run is lost: states of one class agree in their known bits and in every cell that is not
/// merged, and the merged cells are joined. To forget a bit only admits more runs.
void Partition::insert(Class added) {
  if (!keepsBits_) {
    added.exact.bits.clear();
    added.widened.bits.clear();
  }
  for (Class &into : classes_) {
    if (!sameClass(into.exact, added.exact))
      continue;
    for (const Slot slot : merged_)
      into.exact.cells[slot].join(added.exact.cells[slot]);
    if (thresholds_)
      widen(into, added.widened);
    return;
  }
  classes_.push_back(std::move(added));
}

void Partition::widen(Class &into, const State &added) {
  for (const Slot slot : merged_) {
    IntegerSet &cell = into.widened.cells[slot];
    const IntegerSet before = cell;
    cell.join(added.cells[slot]);
    into.grown |= cell != before;
    // A small set can grow only 63 times. A focused analysis has too many classes to wait for that.
    if (cell == before || (cell.isSmall() && (distances_.empty() || isNear(cell))))
      continue;
    const bool patient = into.widenings++ < maxThresholdJumps;
    Bounds wider = cell.bounds();
    if (cell.low() < before.low())
      wider.low = patient ? *std::prev(thresholds_->upper_bound(cell.low())) : smallest;
    if (cell.high() > before.high())
      wider.high = patient ? *thresholds_->lower_bound(cell.high()) : largest;
    assert(cell.bounds().within(wider));
    cell = IntegerSet(wider);
    widenedSlots_.insert(slot);
  }
}

void Partition::mergeMostVaried() {
  std::optional<Slot> choice;
  std::size_t most = countDistinct(classes_, [](const State &state) {
    return std::vector<KnownBit>(state.bits.begin(), state.bits.end());
  });
  for (Slot slot = 0; slot < classes_[0].exact.cells.size(); ++slot) {
    if (merged_.contains(slot))
      continue;
    const std::size_t count =
        countDistinct(classes_, [&](const State &state) { return state.cells[slot]; });
    if (count > 1 && capacity_ == 1) {
      merged_.insert(slot);
    } else if (count > most) {
      most = count;
      choice = slot;
    }
  }
  if (choice)
    merged_.insert(*choice);
  else if (!std::exchange(keepsSigns_, false))
    keepsBits_ = false;
}

void Partition::mergeFarthest() {
  if (std::exchange(keepsBits_, false) || std::exchange(keepsSigns_, false))
    return;
  // Nothing else parts the classes now, so some cell that is not merged has several values.
  std::tuple<unsigned, std::size_t, Slot> choice;
  for (Slot slot = 0; slot < distances_.size(); ++slot) {
    const std::size_t count =
        countDistinct(classes_, [&](const State &state) { return state.cells[slot]; });
    if (count > 1 && !merged_.contains(slot))
      choice = std::max(choice, {distances_[slot], count, slot});
  }
  merged_.insert(std::get<2>(choice));
}

void Partition::regroup() {
  for (Class &each : std::exchange(classes_, {})) {
    each.grown = true;
    insert(std::move(each));
  }
}

States Partition::take() {
  States states;
  states.reserve(classes_.size());
  for (Class &each : classes_)
    states.push_back(std::move(each.exact));
  classes_.clear();
  return states;
}

States Partition::takeGrown() {
  States states;
  for (Class &each : classes_)
    if (std::exchange(each.grown, false))
      states.push_back(each.widened);
  return states;
}

} // namespace atomc::lower::ranges
