#include "automaton/samples.h"

#include "eval/run.h"
#include "eval/valid_exponent.h"
#include "ir/operators.h"
#include "ir/walk.h"

namespace atomc::automaton {
namespace {

/// A loop that starts to read this far from where the last one stopped begins another pass.
constexpr long maxGapInPass = 24;

/// Bounds the memory that the samples take.
constexpr std::size_t maxValuesInRun = 200000;

struct Read {
  long index;
  const ir::Expr *site;
  const ir::Stmt *loop;
};

struct Recording : eval::Observer {
  struct Stop {
    unsigned step;
    std::size_t readsBefore;
    std::vector<mpz_class> integers;
  };

  Recording(const eval::Flow &flow, const std::map<const ir::Expr *, const ir::Stmt *> &loopOfSite,
            unsigned k)
      : flow(flow), loopOfSite(loopOfSite), k(k) {}

  void onBit(unsigned index, const ir::Expr &site) override {
    if (const auto loop = loopOfSite.find(&site); loop != loopOfSite.end())
      reads.push_back({index, &site, loop->second});
  }
  void onCut(const eval::Snapshot<mpz_class> &state, const eval::Tape & /*tape*/) override {
    const std::size_t cells = flow.steps()[state.step].liveIntegers.size();
    if (stops.size() >= 64 * std::size_t{k} || stops.size() * cells > maxValuesInRun)
      return;
    stops.push_back({state.step, reads.size(), {}});
    for (const unsigned cell : flow.steps()[state.step].liveIntegers)
      stops.back().integers.push_back(state.integers[cell]);
  }

  const eval::Flow &flow;
  const std::map<const ir::Expr *, const ir::Stmt *> &loopOfSite;
  unsigned k;
  std::vector<Read> reads;
  std::vector<Stop> stops;
};

/// The outermost loop around each read of the exponent, if that loop has a Cut.
std::map<const ir::Expr *, const ir::Stmt *> findReadSites(const eval::Flow &flow) {
  std::set<const ir::Stmt *> cutLoops;
  for (const eval::Step &step : flow.steps())
    if (step.kind == eval::Step::Kind::Cut)
      cutLoops.insert(step.outermostLoop);
  std::map<const ir::Expr *, const ir::Stmt *> sites;
  for (const ir::Stmt *loop : cutLoops) {
    const auto note = [&](const ir::Expr &expr) {
      if (expr.op == ir::Op::Bit)
        sites[&expr] = loop;
    };
    ir::forEachExpr(loop->body, note);
    if (loop->kind == ir::Stmt::Kind::AtomicWhile)
      ir::forEachExpr(loop->values[0], note);
  }
  return sites;
}

/// Lengths that `requires` allows, as near as can be to some short ones and some long ones.
std::vector<unsigned> chooseLengths(const ir::Schedule &schedule, const Deadline &deadline) {
  std::set<unsigned> candidates;
  for (unsigned k = 1; k <= 512; ++k)
    candidates.insert(k);
  for (const ir::Expr &requirement : schedule.requirements)
    ir::forEachExpr(requirement, [&](const ir::Expr &expr) {
      if (expr.op == ir::Op::Constant && expr.value > 0 && expr.value <= 8192)
        for (unsigned long factor = 1; factor <= 6 && factor * expr.value.get_ui() <= 8192;
             ++factor)
          candidates.insert(
              {unsigned(factor * expr.value.get_ui()), unsigned(factor * expr.value.get_ui() + 1)});
    });
  std::erase_if(candidates,
                [&](unsigned k) { return !eval::findValidExponent(schedule, k, 0, deadline); });
  if (candidates.empty())
    return {};

  const double stretch = std::max(1.0, *candidates.begin() / 48.0);
  std::vector<unsigned> lengths;
  for (const unsigned wanted : {48, 53, 59, 62, 49, 55, 331, 294, 256, 317, 175, 140}) {
    const auto nearest = candidates.lower_bound(unsigned(wanted * stretch));
    lengths.push_back(nearest == candidates.end() ? *candidates.rbegin() : *nearest);
  }
  return lengths;
}

/// Lengths around the schedule's constants, for the loops that only some lengths reach.
std::vector<unsigned> specialLengths(const ir::Schedule &schedule, const Deadline &deadline) {
  constexpr std::size_t maxLengths = 48;
  std::set<unsigned> lengths{1, 2, 3, 4, 5, 6, 7, 8};
  ir::forEachExpr(schedule.body, [&](const ir::Expr &expr) {
    if (expr.type != ir::Type::Integer || !ir::isComparison(expr.op))
      return;
    for (const ir::Expr &side : expr.operands)
      if (side.op == ir::Op::Constant && side.value > 2 && side.value <= 8192 &&
          lengths.size() < maxLengths) {
        const unsigned limit = side.value.get_ui();
        lengths.insert({limit - 1, limit, limit + 1, limit + 2, 3 * limit});
      }
  });
  std::erase_if(lengths,
                [&](unsigned k) { return !eval::findValidExponent(schedule, k, 0, deadline); });
  return {lengths.begin(), lengths.end()};
}

mpz_class sampleExponent(unsigned run, unsigned k, gmp_randclass &random) {
  mpz_class ones = (mpz_class(1) << k) - 1;
  switch (run % 6) {
  case 1:
    return ones;
  case 2:
    return 1;
  case 4:
    return ones / 3;
  default:
    return random.get_z_bits(k);
  }
}

/// Forgets the reads of a fixed bit, such as `d[0]`, which say nothing of where a loop stands.
void dropFixedReads(std::vector<Recording> &recordings) {
  std::set<const ir::Expr *> moving;
  for (const Recording &recording : recordings) {
    std::map<const ir::Expr *, long> first;
    for (const Read &read : recording.reads)
      if (first.try_emplace(read.site, read.index).first->second != read.index)
        moving.insert(read.site);
  }
  for (Recording &recording : recordings) {
    std::vector<std::size_t> keptBefore{0};
    for (const Read &read : recording.reads)
      keptBefore.push_back(keptBefore.back() + moving.count(read.site));
    for (Recording::Stop &stop : recording.stops)
      stop.readsBefore = keptBefore[stop.readsBefore];
    std::erase_if(recording.reads, [&](const Read &read) { return !moving.contains(read.site); });
  }
}

/// The direction of each outermost loop, and the pass that it is part of.
struct Sweep {
  Direction direction = Direction::LeftToRight;
  unsigned pass = 0;
};

std::map<const ir::Stmt *, Sweep> findSweeps(const std::vector<Recording> &recordings) {
  std::map<const ir::Stmt *, long> travel;
  std::map<const ir::Stmt *, Sweep> sweeps;
  for (const Recording &recording : recordings)
    for (std::size_t at = 0; at < recording.reads.size(); ++at) {
      const Read &read = recording.reads[at];
      sweeps.try_emplace(read.loop, Sweep{.pass = unsigned(sweeps.size())});
      if (at > 0 && recording.reads[at - 1].loop == read.loop)
        travel[read.loop] += read.index - recording.reads[at - 1].index;
    }
  for (auto &[loop, sweep] : sweeps)
    sweep.direction = travel[loop] > 0 ? Direction::RightToLeft : Direction::LeftToRight;

  for (const Recording &recording : recordings)
    for (std::size_t at = 1; at < recording.reads.size(); ++at) {
      const Read &before = recording.reads[at - 1];
      const Read &after = recording.reads[at];
      const Sweep from = sweeps[before.loop];
      const Sweep to = sweeps[after.loop];
      const long maxGap = std::min<long>(maxGapInPass, recording.k / 2);
      if (from.pass == to.pass || from.direction != to.direction ||
          std::abs(after.index - before.index) > maxGap)
        continue;
      for (auto &[loop, sweep] : sweeps)
        if (sweep.pass == to.pass)
          sweep.pass = from.pass;
    }
  return sweeps;
}

/// For each read, the boundary behind which neither it nor a later read of its pass goes.
std::vector<long> trailingEdges(const std::vector<Read> &reads,
                                const std::map<const ir::Stmt *, Sweep> &sweeps) {
  std::vector<long> edges(reads.size());
  for (std::size_t at = reads.size(); at-- > 0;) {
    const Sweep &sweep = sweeps.at(reads[at].loop);
    const bool down = sweep.direction == Direction::LeftToRight;
    edges[at] = reads[at].index + down;
    if (at + 1 < reads.size() && sweeps.at(reads[at + 1].loop).pass == sweep.pass)
      edges[at] = down ? std::max(edges[at], edges[at + 1]) : std::min(edges[at], edges[at + 1]);
  }
  return edges;
}

} // namespace

std::map<unsigned, CutSamples> sampleCuts(const eval::Flow &flow, const Deadline &deadline) {
  const auto sites = findReadSites(flow);
  gmp_randclass random(gmp_randinit_default);
  std::vector<Recording> recordings;
  const auto record = [&](const std::vector<unsigned> &lengths) {
    for (const unsigned k : lengths) {
      const mpz_class wanted = sampleExponent(recordings.size(), k, random);
      const mpz_class exponent =
          eval::findValidExponent(flow.schedule(), k, wanted, deadline).value_or(0);
      eval::run(flow, {k, exponent}, deadline, &recordings.emplace_back(flow, sites, k));
    }
  };
  record(chooseLengths(flow.schedule(), deadline));
  const std::size_t ordinaryRuns = recordings.size();
  std::set<unsigned> reached;
  for (const Recording &recording : recordings)
    for (const Recording::Stop &stop : recording.stops)
      reached.insert(stop.step);
  if (std::ranges::count(flow.steps(), eval::Step::Kind::Cut, &eval::Step::kind) >
      std::ssize(reached))
    record(specialLengths(flow.schedule(), deadline));
  dropFixedReads(recordings);
  const auto sweeps = findSweeps(recordings);

  std::map<unsigned, CutSamples> cuts;
  for (unsigned run = 0; run < recordings.size(); ++run) {
    const std::vector<Read> &reads = recordings[run].reads;
    const std::vector<long> edges = trailingEdges(reads, sweeps);
    for (Recording::Stop &stop : recordings[run].stops) {
      if (run >= ordinaryRuns && reached.contains(stop.step))
        continue;
      CutSamples &cut = cuts[stop.step];
      cut.visits.push_back({run, recordings[run].k, std::move(stop.integers), std::nullopt});
      const std::size_t next = stop.readsBefore;
      if (next == reads.size())
        continue;
      const Sweep &sweep = sweeps.at(reads[next].loop);
      // Reads outside the exponent are not seen, so at its start the true edge may lie further out.
      const long start = sweep.direction == Direction::LeftToRight ? recordings[run].k : 0;
      if (edges[next] == start && next == 0 && reads.size() > 8 &&
          reads[next].loop == flow.steps()[stop.step].outermostLoop)
        continue;
      if (reads[next].loop == flow.steps()[stop.step].outermostLoop ||
          (next > 0 && sweeps.at(reads[next - 1].loop).pass == sweep.pass)) {
        cut.visits.back().position = edges[next];
        cut.direction = sweep.direction;
        cut.pass = sweep.pass;
      }
    }
  }
  return cuts;
}

} // namespace atomc::automaton
