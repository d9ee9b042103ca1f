#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

namespace atomc::transform {

/// What a pass over the exponent sees from its cursor.
struct Lookahead {
  /// How many bits it has still to pass.
  int left = 0;
  /// The next bits, the nearest in the lowest place. Those past the end are 0.
  unsigned bits = 0;
};

inline unsigned lowBits(unsigned bits, unsigned count) {
  return count >= 32 ? bits : bits & ((1U << count) - 1);
}

/// Numbers the lookaheads that a table tells apart. Those far from the end come first.
struct Columns {
  int least = 0;
  /// Stands for any greater number of bits left too.
  int most = 0;
  unsigned width = 0;

  unsigned count() const { return unsigned(most - least + 1) << width; }
  unsigned steadyCount() const { return 1U << width; }
  unsigned of(Lookahead lookahead) const {
    return unsigned(most - std::min(lookahead.left, most)) << width |
           lowBits(lookahead.bits, width);
  }
  Lookahead lookahead(unsigned column) const {
    return {most - int(column >> width), lowBits(column, width)};
  }
  /// Whether no bit past the end is set.
  bool isPossible(Lookahead lookahead) const {
    return lookahead.left >= most ||
           lowBits(lookahead.bits, std::max(lookahead.left, 0)) == lookahead.bits;
  }
};

struct Arc {
  /// What the table's user does on the way.
  unsigned action = 0;
  unsigned target = 0;

  auto operator<=>(const Arc &) const = default;
};

/// A state's arc for each column. It has none where no run comes.
using Arcs = std::vector<std::optional<Arc>>;

/// A deterministic machine that is driven by the exponent.
struct Table {
  Columns columns;
  std::vector<Arcs> states;

  unsigned addState() {
    states.emplace_back(columns.count());
    return states.size() - 1;
  }
  std::optional<Arc> at(unsigned state, Lookahead lookahead) const {
    return lookahead.left < columns.least ? std::nullopt : states[state][columns.of(lookahead)];
  }
  /// Calls `visit(state, lookahead, arc)`.
  template <class Visit> void forEachArc(const Visit &visit) const {
    for (unsigned state = 0; state < states.size(); ++state)
      for (unsigned column = 0; column < states[state].size(); ++column)
        if (const std::optional<Arc> &arc = states[state][column])
          visit(state, columns.lookahead(column), *arc);
  }

  /// The same machine on fewer columns, unless it needs to see more than they show.
  std::optional<Table> project(const Columns &coarser) const;
  /// The same machine on the fewest columns, blind to the end of the exponent if it can be.
  Table narrowest() const;

  /// Merges each pair of states that `wanted` names, if they never act differently, along with the
  /// states to which they lead. Only states of one `kind` are merged. Returns the state that now
  /// stands for each; the others are left with no arcs.
  std::vector<unsigned> merge(const std::vector<unsigned> &kind,
                              const std::function<bool(unsigned, unsigned)> &wanted);
};

} // namespace atomc::transform
