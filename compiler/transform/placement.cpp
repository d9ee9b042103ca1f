#include "transform/block_encoding.h"

#include <span>

namespace atomc::transform {
namespace {

using smt::Literal;
using smt::Literals;
using Answer = smt::Formula::Answer;

/// The most questions that are asked only to make the matrix smaller or more regular.
constexpr unsigned maxWishQuestions = 40;

class Placer {
public:
  Placer(const Cutter &cutter, const Plan &plan, PlacementProblem problem, const Deadline &deadline)
      : cutter_(cutter), plan_(plan), problem_(std::move(problem)), formula_(problem_.formula),
        deadline_(deadline) {}

  PlacementAttempt place() {
    formula_.clear();
    addStates();
    for (const Block &block : plan_.blocks) {
      deadline_.enforce();
      blocks_.emplace_back(problem_, block, homes_.at(block.source), homes_.at(block.target));
    }
    unsigned moves = std::min(problem_.limits.moves, problem_.limits.working);
    if (!grant({movesAtMost(moves)}))
      return {std::nullopt, isCertain_};
    for (unsigned fewer = 0; fewer < moves; ++fewer)
      if (grant({movesAtMost(fewer)}))
        moves = fewer;
    const bool isCertain = isCertain_;
    regularise();
    return {read(moves), isCertain};
  }

private:
  Homes distinctHomes(const std::set<unsigned> &cells) {
    Homes homes;
    for (const unsigned cell : cells) {
      const Literals home = formula_.oneOf(problem_.limits.working);
      for (const auto &[other, taken] : homes)
        problem_.requireApart(home, taken);
      homes[cell] = home;
    }
    return homes;
  }

  void addStates() {
    const Transducer &transducer = cutter_.transducer();
    std::set<unsigned> states;
    std::set<unsigned> initial;
    for (const Block &block : plan_.blocks)
      states.insert({block.source, block.target});
    for (const Transducer::Start &start : transducer.starts) {
      states.insert(start.state);
      initial.insert(cutter_.cellsOf(start.state).begin(), cutter_.cellsOf(start.state).end());
    }
    initial_ = distinctHomes(initial);
    for (const unsigned state : states) {
      homes_[state] = distinctHomes(cutter_.cellsOf(state));
      if (!transducer.stops.contains(state))
        continue;
      const std::vector<unsigned> &cells = transducer.stops.at(state);
      for (std::size_t port = 0; port < cells.size(); ++port)
        if (port == ports_.size())
          ports_.push_back(homes_[state].at(cells[port]));
        else
          problem_.requireSame(ports_[port], homes_[state].at(cells[port]));
    }
    for (const Transducer::Start &start : transducer.starts)
      for (const auto &[cell, home] : homes_[start.state])
        problem_.requireSame(home, initial_.at(cell));

    // Registers are interchangeable, so one state may have them in order.
    const auto fullest =
        std::ranges::max_element(homes_, {}, [](const auto &state) { return state.second.size(); });
    unsigned next = 0;
    for (const auto &[cell, home] : fullest->second)
      formula_.require({next < home.size() ? home[next++] : smt::Formula::no});
  }

  Literal movesAtMost(unsigned count) {
    const Literal condition = formula_.fresh();
    for (const BlockEncoding &block : blocks_)
      formula_.requireAtMost(count, block.moved(), condition);
    return condition;
  }

  /// Makes the literals hold from now on, if they can.
  bool grant(std::span<const Literal> wishes) {
    const Answer answer = formula_.solve({wishes.begin(), wishes.end()}, deadline_);
    isCertain_ &= answer != Answer::TooHard;
    if (answer == Answer::Satisfiable)
      for (const Literal wish : wishes)
        formula_.require({wish});
    return answer == Answer::Satisfiable;
  }
  bool grant(std::initializer_list<Literal> wishes) { return grant(std::span(wishes)); }

  void grantMost(std::span<const Literal> wishes) {
    if (wishes.empty() || ++wishQuestions_ > maxWishQuestions || grant(wishes) ||
        wishes.size() == 1)
      return;
    grantMost(wishes.first(wishes.size() / 2));
    grantMost(wishes.subspan(wishes.size() / 2));
  }

  /// Rounds that do the same thing the same way share a row.
  void regularise() {
    Literals alike;
    Literals plain;
    Literals inPlace;
    for (auto block = blocks_.begin(); block != blocks_.end(); ++block) {
      Literal like = smt::Formula::no;
      for (auto earlier = blocks_.begin(); earlier != block && like == smt::Formula::no; ++earlier)
        like = block->isLike(*earlier);
      if (like != smt::Formula::no)
        alike.push_back(like);
      plain.push_back(block->isPlain());
      std::ranges::copy(block->inPlace(), std::back_inserter(inPlace));
    }
    grantMost(alike);
    grantMost(plain);
    grantMost(inPlace);
  }

  void initialise(unsigned cell, unsigned home, Placement &placement) const {
    const std::vector<TermId> &kept = placement.kept;
    std::set<TermId> values;
    std::vector<unsigned> picks;
    for (const Transducer::Start &start : cutter_.transducer().starts) {
      picks.push_back(home);
      if (!start.cells.contains(cell))
        continue;
      const TermId value = start.cells.at(cell);
      values.insert(value);
      if (const auto at = std::ranges::find(kept, value); at != kept.end())
        picks.back() = placement.working + (at - kept.begin());
      else
        placement.initial[home] = value;
    }
    if (values.size() == 1)
      placement.initial[home] = *values.begin();
    else
      placement.picks[home] = std::move(picks);
  }

  Placement read(unsigned moves) const {
    Placement placement{problem_.limits.working, problem_.kept, problem_.scratch(), moves};
    for (const BlockEncoding &block : blocks_)
      for (const Round &round : placement.blocks.emplace_back(block.rounds(moves)))
        for (const Instruction &operation : round.operations)
          placement.registers = std::max(placement.registers, operation.to + 1);
    for (const auto &[cell, home] : initial_)
      initialise(cell, problem_.chosen(home), placement);
    for (const Literals &home : ports_)
      placement.ports.push_back(problem_.chosen(home));
    return placement;
  }

  const Cutter &cutter_;
  const Plan &plan_;
  const PlacementProblem problem_;
  smt::Formula &formula_;
  const Deadline &deadline_;
  std::map<unsigned, Homes> homes_;
  Homes initial_;
  std::vector<Literals> ports_;
  std::deque<BlockEncoding> blocks_;
  bool isCertain_ = true;
  unsigned wishQuestions_ = 0;
};

} // namespace

std::vector<TermId> keptBy(const Cutter &cutter, const Plan &plan, const TermTable &values) {
  std::set<TermId> kept;
  for (const Block &block : plan.blocks)
    for (const TermId value : values.below(valuesOf(block.step.outputs)))
      if (values[value].op == Opcode::Kept)
        kept.insert(values[value].left);
  // Of the values with which a cell may start, one can wait in the cell itself.
  Cells waiting;
  for (const Transducer::Start &start : cutter.transducer().starts)
    for (const auto &[cell, value] : start.cells)
      if (!kept.contains(value) && waiting.try_emplace(cell, value).first->second != value)
        kept.insert(value);
  return {kept.begin(), kept.end()};
}

PlacementAttempt place(const Cutter &cutter, const Plan &plan, const TermTable &values,
                       const PlacementLimits &limits, smt::Formula &formula,
                       const Deadline &deadline) {
  return Placer(cutter, plan, {formula, values, plan.pattern, limits, keptBy(cutter, plan, values)},
                deadline)
      .place();
}

} // namespace atomc::transform
