#include "check/flow/explorer.h"

#include <algorithm>
#include <cassert>
#include <deque>
#include <iterator>
#include <list>
#include <set>

// Paths that reach the same fork are joined, and followed on only while the join grows. That ends
// every loop, and it makes public counters unknown. When a branch or an address turns out to need
// such a counter, the exploration starts again and keeps paths apart by its value. If that gives
// too many paths, the counter is left unknown after all.
//
// A state that is not followed is covered by a join that is, and each fork is followed both ways.
// So when the queue is empty, every run is covered by a path. Only public or waived conditions lead
// to joins, so which of the joined values a run has tells nothing of a secret. What is kept apart
// changes only the precision, and running out of steps is a finding.

namespace atomc::audit {
namespace {

/// A register's index, or maxRegisters more than a cell's.
using Location = std::uint32_t;
/// Gives the origin for a public value that a join loses at this location.
using OriginOf = std::function<std::uint32_t(Location)>;

/// Enough for a loop over an exponent of 8,192 bits.
constexpr std::size_t pathsPerFork = 8500;
/// Cell::origin has 16 bits, and holds a Form too.
constexpr std::size_t maxOrigins = firstForm - 1;

/// Grows `stored` to cover `other`, and tells whether it had to.
bool cover(const Secrets &secrets, Value &stored, Value other, Location at,
           const OriginOf &originOf) {
  Value joined = secrets.join(stored, other);
  assert((stored.unknown | other.unknown | (stored.bits ^ other.bits)) == joined.unknown);
  const Form form = joinForms(stored, other);
  if (joined.unknown == stored.unknown && joined.labels == stored.labels && form == formOf(stored))
    return false;
  if (secrets.behind(joined.labels) != 0)
    joined = withForm(joined, form);
  else if (joined.origin == 0)
    joined.origin = originOf(at);
  stored = joined;
  return true;
}

bool cover(FlowDomain &core, Snapshot &stored, const Snapshot &other, const OriginOf &originOf) {
  bool grew = false;
  for (Location index = 0; index < core.architecture().registers.size(); ++index)
    grew |= cover(core.secrets, stored.registers[index], other.registers[index], index, originOf);

  const Memory &memory = core.memory();
  while (stored.memory.size() < other.memory.size())
    stored.memory.push_back(memory.page(stored.memory, stored.memory.size()));
  for (std::size_t position = 0; position < stored.memory.size(); ++position) {
    const auto &otherPage = memory.page(other.memory, position);
    if (stored.memory[position] == otherPage)
      continue;
    Memory::Page page = *stored.memory[position];
    const Location first = maxRegisters + memory.firstCell(position);
    for (unsigned offset = 0; offset < Memory::pageCells; ++offset) {
      Value value = page[offset].value();
      if (cover(core.secrets, value, (*otherPage)[offset].value(), first + offset, originOf))
        page[offset] = cellOf(value);
    }
    if (page != *stored.memory[position]) {
      stored.memory[position] = std::make_shared<const Memory::Page>(page);
      grew = true;
    }
  }
  if (!std::ranges::includes(stored.stores, other.stores)) {
    std::vector<SecretStore> both;
    std::ranges::set_union(stored.stores, other.stores, std::back_inserter(both));
    stored.stores = std::move(both);
    grew = true;
  }
  return grew;
}

class Explorer {
public:
  Explorer(FlowDomain &core, const std::function<void()> &atReturn)
      : core_(core), atReturn_(atReturn), start_(core.snapshot()) {}

  void run() {
    do {
      restart_ = false;
      queue_.clear();
      for (auto &[place, fork] : forks_)
        fork.paths.clear();
      // Those that a secret branch left waiting are not found a second time.
      for (Path &path : sampled_)
        if (path.queued)
          queue_.push_back(&path);
      follow(start_);
      while (!queue_.empty() && !interrupted()) {
        Path &path = *queue_.front();
        queue_.pop_front();
        path.queued = false;
        branchOut(path);
      }
    } while (restart_ && !outOfSteps_);
  }

private:
  using Key = std::vector<std::uint32_t>;

  struct Path {
    Snapshot state;
    Stop::Kind kind = Stop::Kind::PublicFork;
    /// For a Status.
    std::uint32_t worker = 0;
    bool queued = false;
  };

  struct Fork {
    /// Paths are joined only if they agree in these.
    std::vector<Location> kept;
    /// 0 for a location that is not to be kept.
    std::map<Location, std::uint32_t> origins;
    std::map<Key, Path> paths;
  };

  bool interrupted() const { return restart_ || outOfSteps_; }

  /// By value, since the path may grow while it is followed.
  void branchOut(Path path) {
    if (path.kind == Stop::Kind::Status) {
      for (const bool failed : {false, true}) {
        core_.restore(path.state);
        core_.assumeStatus(path.worker, failed);
        follow(core_.snapshot());
      }
      return;
    }
    if (path.kind != Stop::Kind::Declassified) {
      follow(path.state, false);
      follow(path.state, true);
      return;
    }
    Value &argument = path.state.registers[core_.architecture().argumentRegisters[0]];
    const Value range = argument;
    std::uint32_t choice = 0;
    do {
      argument = constant(range.bits | choice);
      follow(path.state);
      choice = (choice - range.unknown) & range.unknown;
    } while (choice != 0);
  }

  void follow(const Snapshot &state, std::optional<bool> outcome = std::nullopt) {
    if (interrupted())
      return;
    core_.restore(state);
    const Stop stop = core_.run(outcome);
    switch (stop.kind) {
    case Stop::Kind::Returned:
      return atReturn_();
    case Stop::Kind::PublicFork:
    case Stop::Kind::Declassified:
      return arrive({core_.snapshot(), stop.kind});
    case Stop::Kind::Status:
      return arrive({core_.snapshot(), stop.kind, stop.origin});
    case Stop::Kind::SecretFork:
      return enqueue(sampled_.emplace_back(Path{core_.snapshot(), stop.kind}));
    case Stop::Kind::NeedsValue:
      return keep(stop.origin);
    case Stop::Kind::OutOfSteps:
      outOfSteps_ = true;
      return;
    case Stop::Kind::Stuck:
      return;
    }
  }

  void enqueue(Path &path) {
    if (!path.queued)
      queue_.push_back(&path);
    path.queued = true;
  }

  Key placeOf(const Path &path) const {
    const Snapshot &state = path.state;
    Key key{state.pc, state.registers[core_.architecture().stackPointer].bits, path.worker};
    for (const CallSite &site : state.callers) {
      key.insert(key.end(), {site.address, site.worker, site.scheduleResult.value_or(0)});
      if (core_.waivesByCallers()) {
        key.push_back(site.tailCalls.size());
        key.insert(key.end(), site.tailCalls.begin(), site.tailCalls.end());
      }
    }
    if (path.kind == Stop::Kind::Declassified) {
      const Value argument = state.registers[core_.architecture().argumentRegisters[0]];
      key.insert(key.end(), {argument.bits, argument.unknown});
    }
    key.push_back(static_cast<std::uint32_t>(path.kind));
    return key;
  }

  /// Two words for each kept location.
  Key keptValues(const Fork &fork, const Snapshot &state) const {
    Key key;
    for (const Location location : fork.kept) {
      const Value value = location < maxRegisters
                              ? state.registers[location]
                              : core_.memory().cell(state.memory, location - maxRegisters).value();
      key.insert(key.end(), {value.bits, value.unknown});
    }
    return key;
  }

  void arrive(const Path &arrival) {
    Fork &fork = forks_[placeOf(arrival)];
    const auto [entry, isNew] = fork.paths.try_emplace(keptValues(fork, arrival.state), arrival);
    Path &path = entry->second;
    if (fork.paths.size() > pathsPerFork)
      return release(fork);
    if (isNew || cover(core_, path.state, arrival.state,
                       [&](Location location) { return originOf(fork, location); }))
      enqueue(path);
  }

  std::uint32_t originOf(Fork &fork, Location location) {
    const auto [entry, isNew] = fork.origins.try_emplace(location, 0);
    if (isNew && origins_.size() < maxOrigins) {
      origins_.emplace_back(&fork, location);
      entry->second = origins_.size();
    }
    return entry->second;
  }

  void keep(std::uint32_t origin) {
    const auto [fork, location] = origins_[origin - 1];
    if (fork->origins[location] != 0)
      fork->kept.push_back(location);
    fork->origins[location] = 0;
    restart_ = true;
  }

  /// Stops keeping the location that has had the most values.
  void release(Fork &fork) {
    std::vector<std::size_t> counts;
    for (std::size_t index = 0; index < fork.kept.size(); ++index) {
      std::set<std::pair<std::uint32_t, std::uint32_t>> values;
      for (const auto &[key, path] : fork.paths)
        values.emplace(key[2 * index], key[2 * index + 1]);
      counts.push_back(values.size());
    }
    fork.kept.erase(fork.kept.begin() + (std::ranges::max_element(counts) - counts.begin()));
    restart_ = true;
  }

  FlowDomain &core_;
  const std::function<void()> &atReturn_;
  const Snapshot start_;
  std::map<Key, Fork> forks_;
  std::vector<std::pair<Fork *, Location>> origins_;
  std::list<Path> sampled_;
  std::deque<Path *> queue_;
  bool restart_ = false;
  bool outOfSteps_ = false;
};

} // namespace

void explore(FlowDomain &core, const std::function<void()> &atReturn) {
  Explorer(core, atReturn).run();
}

Snapshot joinSnapshots(FlowDomain &core, Snapshot a, const Snapshot &b) {
  cover(core, a, b, [](Location) { return 0; });
  return a;
}

} // namespace atomc::audit
