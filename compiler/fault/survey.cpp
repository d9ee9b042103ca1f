#include "fault/survey.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace atomc::fault {
namespace {

constexpr std::uint64_t mostCheckpoints = 256;
constexpr std::uint64_t leastCheckpointDistance = 256;

/// Finds what is live at each checkpoint: whatever is read before it is written again.
class Liveness {
public:
  Liveness(const State &start, std::vector<Checkpoint> &checkpoints)
      : checkpoints_(checkpoints), bytes_(start.data), bytesSeen_(bytes_.size()) {}

  void note(const emulator::Footprint &footprint, const State &after) {
    readRegisters(footprint.read);
    for (std::uint64_t rest = footprint.written; rest != 0; rest &= rest - 1)
      registersSeen_[std::countr_zero(rest)] = checkpoints_.size();
    for (const auto &[offset, bytes, stores] : footprint.accesses()) {
      if (!stores)
        readBytes(offset, bytes);
      for (std::uint32_t at = offset; stores && at < offset + bytes; ++at) {
        bytesSeen_[at] = checkpoints_.size();
        bytes_[at] = after.data[at];
      }
    }
  }

  void readRegisters(std::uint64_t set) {
    for (; set != 0; set &= set - 1)
      for (unsigned &seen = registersSeen_[std::countr_zero(set)]; seen < checkpoints_.size();
           ++seen)
        checkpoints_[seen].liveRegisters |= set & -set;
  }

  void readBytes(std::uint32_t offset, unsigned bytes) {
    for (std::uint32_t at = offset; at < offset + bytes; ++at)
      for (unsigned &seen = bytesSeen_[at]; seen < checkpoints_.size(); ++seen)
        checkpoints_[seen].liveBytes.emplace_back(at, bytes_[at]);
  }

private:
  std::vector<Checkpoint> &checkpoints_;
  Bytes bytes_;
  /// How many checkpoints there were at the last access.
  std::vector<unsigned> bytesSeen_;
  std::array<unsigned, machine::maxRegisters> registersSeen_{};
};

} // namespace

bool Checkpoint::isMetBy(const State &state) const {
  if (state.pc != processor.pc || state.conditionals != 0)
    return false;
  for (std::uint64_t rest = liveRegisters; rest != 0; rest &= rest - 1)
    if (state.registers[std::countr_zero(rest)] != processor.registers[std::countr_zero(rest)])
      return false;
  return std::ranges::all_of(
      liveBytes, [&](const auto &live) { return state.data[live.first] == live.second; });
}

Survey::Survey(Bench &bench) : bench_(bench) {
  const std::uint64_t distance = std::max(bench.length / mostCheckpoints, leastCheckpointDistance);
  std::uint64_t due = distance;
  Liveness liveness(bench.board.start, checkpoints);
  walk([&](Hit hit, const emulator::Footprint &footprint, const State &after) {
    if (canHit(footprint)) {
      ++places[hit.place].runs;
      ++hits;
    }
    liveness.note(footprint, after);
    // Translated code can stop only between blocks.
    if (after.count >= due && footprint.endsBlock && after.conditionals == 0) {
      checkpoints.push_back({after});
      due = after.count + distance;
    }
  });
  liveness.readRegisters(bench.resultRegisters() | bench.preservedRegisters());
  for (const Slice &output : bench.subject.outputs)
    liveness.readBytes(bench.offsetOf(output), output.bytes);
}

bool Survey::canHit(const emulator::Footprint &footprint) const {
  return bench_.model == Model::Skip || bench_.flippableBits(footprint) != 0;
}

void Survey::walk(Visit visit) {
  const bool isFirst = places.empty();
  const machine::Image &image = bench_.subject.locator->image();
  emulator::Stepper &stepper = bench_.workers.front().victim.stepper;
  State state = bench_.board.start;
  std::vector<Invocation> open;
  while (state.count < bench_.length) {
    const std::uint32_t address = state.pc;
    const std::uint32_t caller = open.empty() ? Place::none : open.back().call.place;
    const auto [entry, isNew] =
        placeOf_.try_emplace(std::uint64_t{address} << 32 | caller, places.size());
    if (isNew)
      places.push_back({address, caller});
    const emulator::Footprint &footprint = stepper.step(state);
    const Hit hit{static_cast<std::uint32_t>(state.count), entry->second};
    visit(hit, footprint, state);
    // Compilers also use calls as long jumps, and to make room on the stack.
    if (footprint.calls && image.startsFunction(state.pc)) {
      open.push_back({hit, state.pc, address + footprint.size});
    } else if (!open.empty() && state.pc == open.back().returnAddress) {
      open.back().instructions = hit.number - open.back().call.number;
      if (isFirst)
        invocations.push_back(open.back());
      open.pop_back();
    }
  }
}

std::vector<Hit> Survey::sample(std::uint64_t count) {
  count = std::min(count, hits);
  // From the place that runs least, each takes its share of what is left.
  std::vector<std::uint32_t> order(places.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t place) {
    return std::pair(places[place].runs, chanceOf(~bench_.seed, place));
  });
  std::vector<std::uint64_t> wanted(places.size());
  std::vector<std::uint64_t> left(places.size());
  std::uint64_t unspent = count;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    const std::uint32_t place = order[rank];
    const std::uint64_t sharers = order.size() - rank;
    // A fraction of a hit is a chance of one.
    const std::uint64_t share = (unspent + chanceOf(bench_.seed + 1, place) % sharers) / sharers;
    left[place] = places[place].runs;
    wanted[place] = std::min(unspent < sharers ? share : unspent / sharers, left[place]);
    unspent -= wanted[place];
  }

  std::vector<Hit> chosen;
  chosen.reserve(count);
  walk([&](Hit hit, const emulator::Footprint &footprint, const State &) {
    std::uint64_t &want = wanted[hit.place];
    if (want != 0 && canHit(footprint) &&
        chanceOf(bench_.seed + 2, hit.number) % left[hit.place]-- < want) {
      --want;
      chosen.push_back(hit);
    }
  });
  return chosen;
}

std::optional<Hit> Survey::find(std::uint64_t number) {
  std::optional<Hit> found;
  walk([&](Hit hit, const emulator::Footprint &footprint, const State &) {
    if (hit.number == number && canHit(footprint))
      found = hit;
  });
  return found;
}

trace::Location Survey::locate(std::uint32_t place) const {
  trace::Locator &locator = *bench_.subject.locator;
  const auto hasLine = [&](std::uint32_t address) {
    const trace::Location location = locator.locate(address);
    return bench_.subject.isGenerated ? locator.isDriver(location.function) : location.line != 0;
  };
  std::uint32_t outer = place;
  while (!hasLine(places[outer].address) && places[outer].caller != Place::none)
    outer = places[outer].caller;
  return locator.locate(trace::Site{places[place].address, places[outer].address});
}

} // namespace atomc::fault
