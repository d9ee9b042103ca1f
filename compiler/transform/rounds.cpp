#include "transform/rounds.h"

#include <bit>
#include <cmath>

namespace atomc::transform {
namespace {

using Operations = std::uint64_t;

/// One bit of an Operations for each.
constexpr unsigned maxOperations = 64;
/// A block stops growing at this size, so that placing it stays quick.
constexpr unsigned comfortableOperations = 24;
/// The bits that a block may look at, and may look at only to fill its rounds. Each doubles a
/// table.
constexpr unsigned usualHorizon = 8;
constexpr unsigned leastFillingHorizon = 4;
/// The most ways to fill the slots so far that are followed.
constexpr std::size_t maxFillings = 256;
/// More bits left than any table tells apart.
constexpr int farFromEnd = 1000;
/// The stationary distribution is iterated until it moves by far less than the unit of cost.
constexpr double settledChange = 1e-12;
constexpr unsigned maxSweeps = 5000;

/// Adds each way to fill `lanes` lanes from the ready operations. Leaving one idle never helps.
void fill(Operations done, Operations ready, unsigned lanes, std::set<Operations> &fillings) {
  if (unsigned(std::popcount(ready)) <= lanes || lanes == 0) {
    fillings.insert(lanes == 0 ? done : done | ready);
    return;
  }
  for (; unsigned(std::popcount(ready)) >= lanes; ready &= ready - 1)
    fill(done | (ready & -ready), ready & (ready - 1), lanes - 1, fillings);
}

/// Rounds for a bit, in a table that is far from the end, from the states in `mass`.
double steadyRate(const Table &table, const std::vector<Block> &blocks, std::vector<double> mass) {
  const unsigned width = table.columns.width;
  double rounds = 0;
  double bits = 0;
  // The chain is over states and windows. Half of the mass stays put, in case it has a period.
  for (unsigned sweep = 0; sweep < maxSweeps; ++sweep) {
    std::vector<double> next(mass.size());
    double total = rounds = bits = 0;
    table.forEachArc([&](unsigned state, Lookahead lookahead, Arc arc) {
      const double share = mass[state << width | lookahead.bits] / 2;
      const Block &block = blocks[arc.action];
      const unsigned fresh = std::min(block.step.advance, width);
      next[state << width | lookahead.bits] += share;
      for (unsigned drawn = 0; drawn < 1U << fresh; ++drawn)
        next[arc.target << width | lookahead.bits >> fresh | drawn << (width - fresh)] +=
            share / (1U << fresh);
      total += 2 * share;
      rounds += share * block.rounds;
      bits += share * block.step.advance;
    });
    if (total == 0)
      break;
    double change = 0;
    for (std::size_t at = 0; at < mass.size(); ++at)
      change += std::abs(next[at] / total - std::exchange(mass[at], next[at] / total));
    if (change < settledChange)
      break;
  }
  if (bits == 0)
    throw GaveUp("its loop does not keep moving along the exponent");
  return rounds / bits;
}

/// Dummy operations cancel in groups: an addition with a halving, a subtraction or both.
bool canCancel(std::map<Opcode, long> counts) {
  const long halvings = counts[Opcode::Halve];
  const long subtractions = counts[Opcode::Subtract];
  return counts[Opcode::Multiply] + counts[Opcode::Negate] + counts[Opcode::Invert] == 0 &&
         std::max(halvings, subtractions) <= counts[Opcode::Add] &&
         counts[Opcode::Add] <= halvings + subtractions;
}

/// The columns that may follow one when the cursor advances.
std::vector<Lookahead> lookaheadsAfter(const Columns &columns, Lookahead lookahead,
                                       unsigned advance) {
  const unsigned fresh = std::min(advance, columns.width);
  const int least = lookahead.left - int(advance);
  std::vector<Lookahead> lookaheads;
  for (int left = least; left <= (lookahead.left == columns.most ? columns.most : least); ++left)
    for (unsigned drawn = 0; drawn < 1U << fresh; ++drawn)
      if (const Lookahead next{left, lookahead.bits >> fresh | drawn << (columns.width - fresh)};
          columns.isPossible(next))
        lookaheads.push_back(next);
  return lookaheads;
}

} // namespace

Cutter::Cutter(Transducer transducer, TermTable &values)
    : transducer_(std::move(transducer)), values_(values), live_(dropUnused(transducer_, values)) {
  findWidths();
  for (unsigned state = 0; state < live_.size(); ++state) {
    Path &path = paths_.emplace_back(Path{{state, state}, {}, {state}});
    for (const unsigned cell : live_[state])
      path.block.step.outputs[cell] = values_.cell(cell);
  }
}

/// Also gives each state its arcs whatever the bits beyond its width are.
void Cutter::findWidths() {
  const Columns &columns = transducer_.table.columns;
  for (Arcs &arcs : transducer_.table.states) {
    const Table alone{columns, {arcs}};
    Columns narrow{columns.least, columns.most, 0};
    while (!alone.project(narrow))
      ++narrow.width;
    const Table projected = *alone.project(narrow);
    for (unsigned column = 0; column < arcs.size(); ++column)
      arcs[column] = projected.at(0, columns.lookahead(column));
    widths_.push_back(narrow.width);
  }
  horizon_ = std::max(std::ranges::max(widths_), usualHorizon);
  fillingHorizon_ = std::max(std::ranges::max(widths_), leastFillingHorizon);
}

std::map<Opcode, unsigned> Cutter::mostInStep() const {
  std::map<Opcode, unsigned> most;
  for (const Step &step : transducer_.steps) {
    std::map<Opcode, unsigned> counts;
    for (const TermId value : values_.below(valuesOf(step.outputs)))
      if (const Term term = values_[value]; term.isOperation())
        most[term.op] = std::max(most[term.op], ++counts[term.op]);
  }
  return most;
}

void Cutter::use(const Pattern &pattern, Reach reach) {
  pattern_ = pattern;
  reach_ = reach;
  for (Path &path : paths_)
    path.rounds = 0;
}

unsigned Cutter::extend(unsigned path, Arc arc) {
  const auto [entry, isNew] = paths_[path].longer.try_emplace(arc, paths_.size());
  if (!isNew)
    return entry->second;
  const Block &before = paths_[path].block;
  const Step &step = transducer_.steps[arc.action];
  Path longer{
      {before.source,
       arc.target,
       {values_.compose(before.step.outputs, step.outputs), before.step.advance + step.advance}},
      {},
      paths_[path].visited};
  longer.visited.insert(before.target);
  std::vector<TermId> &operations = longer.block.operations;
  for (const TermId value : values_.below(valuesOf(longer.block.step.outputs))) {
    const Term term = values_[value];
    if (!term.isOperation())
      continue;
    if (operations.size() == maxOperations)
      throw GaveUp("one pass through its loop has more than " + std::to_string(maxOperations) +
                   " operations");
    Operations &needs = longer.needs.emplace_back();
    for (std::size_t at = 0; at < operations.size(); ++at)
      needs |= Operations{operations[at] == term.left || operations[at] == term.right} << at;
    operations.push_back(value);
  }
  paths_.push_back(std::move(longer));
  return entry->second;
}

unsigned Cutter::roundsOf(unsigned id) {
  Path &path = paths_[id];
  if (path.rounds > 0)
    return path.rounds;
  const std::vector<TermId> &operations = path.block.operations;
  std::set<Operations> fillings{0};
  do {
    ++path.rounds;
    for (const Slot &slot : pattern_.slots) {
      std::set<Operations> next;
      for (const Operations done : fillings) {
        Operations ready = 0;
        for (std::size_t at = 0; at < operations.size(); ++at)
          ready |= Operations{(path.needs[at] & ~done) == 0 &&
                              pattern_.accepts(slot, values_[operations[at]].op)}
                   << at;
        if (next.size() < maxFillings)
          fill(done, ready & ~done, slot.lanes, next);
      }
      fillings = std::move(next);
    }
  } while (unsigned(std::popcount(*fillings.rbegin())) < operations.size());
  return path.rounds;
}

bool Cutter::shouldExtend(unsigned id, Arc arc) {
  const Block &block = paths_[id].block;
  const bool repeats = paths_[id].visited.contains(block.target);
  if (block.operations.empty())
    return !repeats;
  if (reach_ == Reach::Short || block.operations.size() >= comfortableOperations)
    return false;
  if (transducer_.inner[block.target] && !repeats)
    return true;
  if (block.step.advance + std::max(widths_[block.target], 1U) > fillingHorizon_)
    return false;
  // Where a round has one product, what the next bit could share is a few additions, at the price
  // of a matrix many times the size.
  const unsigned longer = extend(id, arc);
  const auto products = std::ranges::count_if(pattern_.slots, isProduct, &Slot::op);
  return (products > 1 || paths_[longer].block.operations.size() <= block.operations.size()) &&
         roundsOf(longer) <= roundsOf(id);
}

/// The path that a block takes, unless no run has this lookahead in this state.
std::optional<unsigned> Cutter::walk(unsigned state, Lookahead lookahead) {
  for (unsigned path = state;;) {
    const Block &block = paths_[path].block;
    const int left = lookahead.left - int(block.step.advance);
    if (path != state && (transducer_.stopsAt(block.target, left) ||
                          block.step.advance + widths_[block.target] > horizon_))
      return path;
    const auto arc =
        transducer_.table.at(block.target, {left, lookahead.bits >> block.step.advance});
    if (!arc)
      return std::nullopt;
    if (path != state && !shouldExtend(path, *arc))
      return path;
    path = extend(path, *arc);
  }
}

std::vector<TermId> Cutter::portsAfter(const Block &block) const {
  std::vector<TermId> ports;
  for (const unsigned cell : transducer_.stops.at(block.target))
    ports.push_back(block.step.outputs.at(cell));
  return ports;
}

/// The same, but a last block runs on past the end as it would over zeros, if that does no harm.
std::optional<unsigned> Cutter::choose(unsigned state, Lookahead lookahead) {
  const std::optional<unsigned> exact = walk(state, lookahead);
  const std::optional<unsigned> steady = walk(state, {farFromEnd, lookahead.bits});
  const auto ends = [&](const std::optional<unsigned> &path) {
    return path && transducer_.stopsAt(paths_[*path].block.target,
                                       lookahead.left - int(paths_[*path].block.step.advance));
  };
  return ends(exact) && ends(steady) &&
                 portsAfter(paths_[*exact].block) == portsAfter(paths_[*steady].block)
             ? steady
             : exact;
}

Cutter::Rate Cutter::rate(const Pattern &pattern, Reach reach) {
  use(pattern, reach);
  Numbering<unsigned> states;
  Numbering<unsigned> used;
  for (const Transducer::Start &start : transducer_.starts)
    states.add(start.state);
  const std::size_t startCount = states.items().size();
  Table table{{0, 0, horizon_}};
  while (table.states.size() < states.items().size()) {
    const unsigned id = table.addState();
    for (unsigned bits = 0; bits < table.columns.count(); ++bits)
      if (const auto path = walk(states.items()[id], {farFromEnd, bits}))
        table.states[id][bits] = {used.add(*path), states.add(paths_[*path].block.target)};
  }
  table = table.narrowest();

  Rate rate;
  std::vector<Block> blocks;
  for (const unsigned path : used.items()) {
    blocks.push_back({.step = {{}, paths_[path].block.step.advance}, .rounds = roundsOf(path)});
    rate.rows += blocks.back().rounds;
    std::map<Opcode, long> idle;
    for (const Slot &slot : pattern.slots)
      idle[isProduct(slot.op) ? Opcode::Multiply : slot.op] +=
          long{slot.lanes} * blocks.back().rounds;
    for (const TermId operation : paths_[path].block.operations)
      --idle[isProduct(values_[operation].op) ? Opcode::Multiply : values_[operation].op];
    rate.hasDeadDummies |= !canCancel(std::move(idle));
  }
  std::vector<unsigned> key;
  table.forEachArc([&](unsigned, Lookahead lookahead, Arc arc) {
    key.insert(key.end(), {lookahead.bits, used.items()[arc.action], blocks[arc.action].rounds});
  });
  if (!knownRates_.contains(key)) {
    std::vector<double> mass(table.states.size() << table.columns.width);
    std::fill_n(mass.begin(), startCount << table.columns.width, 1.0);
    knownRates_[key] = steadyRate(table, blocks, std::move(mass));
  }
  rate.roundsPerBit = knownRates_.at(key);
  return rate;
}

Plan Cutter::plan(const Pattern &pattern, Reach reach) {
  use(pattern, reach);
  const Columns &source = transducer_.table.columns;
  const Columns columns{source.least, source.most + int(horizon_), horizon_};
  Plan plan{pattern, {}, {columns, std::vector<Arcs>(live_.size())}};
  std::vector<std::pair<unsigned, Lookahead>> waiting;
  std::set<std::pair<unsigned, unsigned>> seen;
  const auto visit = [&](unsigned state, Lookahead lookahead) {
    if (!transducer_.stopsAt(state, lookahead.left) && lookahead.left >= columns.least &&
        columns.isPossible(lookahead) && seen.emplace(state, columns.of(lookahead)).second)
      waiting.emplace_back(state, lookahead);
  };
  for (const Transducer::Start &start : transducer_.starts)
    for (unsigned column = 0; column < columns.count(); ++column)
      if (columns.lookahead(column).left + start.passed >= 1)
        visit(start.state, columns.lookahead(column));

  Numbering<std::tuple<unsigned, unsigned, Step>> distinct;
  for (std::size_t at = 0; at < waiting.size(); ++at) {
    const auto [state, lookahead] = waiting[at];
    const std::optional<unsigned> path = choose(state, lookahead);
    if (!path)
      continue;
    const Block &block = paths_[*path].block;
    const unsigned number = distinct.add({state, block.target, block.step});
    if (number == plan.blocks.size())
      plan.blocks.emplace_back(block).rounds = roundsOf(*path);
    plan.table.states[state].resize(columns.count());
    plan.table.states[state][columns.of(lookahead)] = {number, block.target};
    plan.outlastsCount |= lookahead.left <= transducer_.stopLeft;
    for (const Lookahead next : lookaheadsAfter(columns, lookahead, block.step.advance))
      visit(block.target, next);
  }
  plan.table = plan.table.narrowest();
  return plan;
}

} // namespace atomc::transform
