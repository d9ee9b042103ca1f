#include "transform/table.h"

#include <map>
#include <numeric>

namespace atomc::transform {
namespace {

class Merger {
public:
  Merger(Table &table, const std::vector<unsigned> &kind)
      : table_(table), kind_(kind), parent_(table.states.size()) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  unsigned find(unsigned state) const {
    while (parent_[state] != state)
      state = parent_[state];
    return state;
  }

  /// Changes nothing if it fails.
  bool tryMerge(unsigned first, unsigned second) {
    std::map<unsigned, Arcs> before;
    std::vector<unsigned> absorbed;
    std::vector<std::pair<unsigned, unsigned>> pending{{first, second}};
    while (!pending.empty()) {
      const unsigned kept = std::min(find(pending.back().first), find(pending.back().second));
      const unsigned gone = std::max(find(pending.back().first), find(pending.back().second));
      pending.pop_back();
      if (kept == gone)
        continue;
      if (!actAlike(kept, gone)) {
        for (auto &[state, arcs] : before)
          table_.states[state] = std::move(arcs);
        for (const unsigned state : absorbed)
          parent_[state] = state;
        return false;
      }
      before.try_emplace(kept, table_.states[kept]);
      absorbed.push_back(gone);
      parent_[gone] = kept;
      for (unsigned column = 0; column < table_.columns.count(); ++column) {
        std::optional<Arc> &mine = table_.states[kept][column];
        const std::optional<Arc> &theirs = table_.states[gone][column];
        if (!mine)
          mine = theirs;
        else if (theirs && mine != theirs)
          pending.emplace_back(mine->target, theirs->target);
      }
    }
    return true;
  }

private:
  bool actAlike(unsigned first, unsigned second) const {
    return kind_[first] == kind_[second] &&
           std::ranges::equal(
               table_.states[first], table_.states[second],
               [](const auto &a, const auto &b) { return !a || !b || a->action == b->action; });
  }

  Table &table_;
  const std::vector<unsigned> &kind_;
  std::vector<unsigned> parent_;
};

} // namespace

std::optional<Table> Table::project(const Columns &coarser) const {
  Table result{coarser, {states.size(), Arcs(coarser.count())}};
  bool agrees = true;
  forEachArc([&](unsigned state, Lookahead lookahead, Arc arc) {
    lookahead.left = std::max(lookahead.left, coarser.least);
    std::optional<Arc> &entry = result.states[state][coarser.of(lookahead)];
    agrees &= !entry || entry == arc;
    entry = arc;
  });
  return agrees ? std::optional(std::move(result)) : std::nullopt;
}

Table Table::narrowest() const {
  int least = columns.most;
  forEachArc([&](unsigned, Lookahead lookahead, Arc) { least = std::min(least, lookahead.left); });
  Columns fewest{least, least, columns.width};
  while (!project(fewest))
    ++fewest.most;
  while (fewest.width > 0 && project({fewest.least, fewest.most, fewest.width - 1}))
    --fewest.width;
  return *project(fewest);
}

std::vector<unsigned> Table::merge(const std::vector<unsigned> &kind,
                                   const std::function<bool(unsigned, unsigned)> &wanted) {
  Merger merger(*this, kind);
  for (unsigned second = 0; second < states.size(); ++second)
    for (unsigned first = 0; first < second && merger.find(second) == second; ++first)
      if (merger.find(first) == first && kind[first] == kind[second] && wanted(first, second))
        merger.tryMerge(first, second);

  std::vector<unsigned> survivors;
  for (unsigned state = 0; state < states.size(); ++state) {
    survivors.push_back(merger.find(state));
    for (std::optional<Arc> &arc : states[state])
      if (survivors.back() != state)
        arc.reset();
      else if (arc)
        arc->target = merger.find(arc->target);
  }
  return survivors;
}

} // namespace atomc::transform
