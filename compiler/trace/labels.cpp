#include "trace/labels.h"

#include "eval/concrete_integers.h"
#include "eval/run.h"
#include "ir/walk.h"
#include "support/diagnostic.h"

#include <map>

namespace atomc::trace {
namespace {

struct LoopRecord {
  std::vector<Label> rounds;
  std::size_t reads = 0;
};

using LoopRecords = std::map<const ir::Stmt *, LoopRecord>;

/// Integers for the interpreter that note which rounds are open as each bit is read.
class RoundWatcher : public eval::ConcreteIntegers {
public:
  RoundWatcher(unsigned k, const mpz_class &exponent, std::uint64_t seed)
      : ConcreteIntegers(k,
                         [this, &exponent](unsigned index, const ir::Expr &) {
                           return noteRead(index, mpz_tstbit(exponent.get_mpz_t(), index) != 0);
                         },
                         Deadline::never(), {seed}) {}

  void enter(const eval::Step &step) {
    ConcreteIntegers::enter(step);
    // A loop's body follows its test, and ends by going back to it.
    if (previous_ && previous_->isLoopTest() && &step == previous_ + 1) {
      open_.push_back(previous_->stmt);
      records[open_.back()].rounds.emplace_back();
    }
    if (step.isLoopTest() && !open_.empty() && open_.back() == step.stmt)
      open_.pop_back();
    previous_ = &step;
  }

  LoopRecords records;

private:
  bool noteRead(unsigned index, bool value) {
    for (const ir::Stmt *loop : open_) {
      LoopRecord &record = records[loop];
      Label &label = record.rounds.back();
      if (label.bit == Label::none)
        label.bit = static_cast<int>(index);
      label.value = value || label.value == 1 ? 1 : 0;
      ++record.reads;
    }
    return value;
  }

  const eval::Step *previous_ = nullptr;
  std::vector<const ir::Stmt *> open_;
};

bool setsRegisters(const ir::Stmt &loop) {
  bool found = false;
  ir::forEachStmt(loop.body, [&](const ir::Stmt &stmt) {
    for (const ir::Expr &place : stmt.places)
      found |= place.type == ir::Type::Element;
  });
  return found;
}

void requireGoodRun(const eval::Flow &flow, const eval::Input &input) {
  const eval::Run run = eval::run(flow, input);
  if (run.end == eval::Run::End::Excluded)
    throw Error(flow.schedule().requirements.front().where,
                "the exponent does not meet the schedule's requirements",
                "choose another --exponent, or leave it out");
  if (run.end == eval::Run::End::Unsafe)
    throw Error({run.violation.where, run.violation.what, "'atomc verify' gives a short witness"},
                ExitStatus::Failed);
  if (run.end == eval::Run::End::Abandoned)
    throw Error("the schedule runs too long to trace", "choose a shorter exponent");
}

LoopRecords watchLoops(const ir::Schedule &schedule, unsigned k, const mpz_class &exponent,
                       std::uint64_t seed = 0) {
  const eval::Flow flow(schedule);
  requireGoodRun(flow, {k, exponent, {seed}});
  RoundWatcher watcher(k, exponent, seed);
  eval::Snapshot<mpz_class> state(flow);
  eval::Tape tape;
  for (eval::Interpreter interpreter(flow, watcher, state, tape); interpreter.advance();) {
  }
  return std::move(watcher.records);
}

} // namespace

const ir::Stmt &chooseLoop(const ir::Schedule &schedule, unsigned k, const mpz_class &exponent,
                           std::optional<unsigned> line) {
  const LoopRecords records = watchLoops(schedule, k, exponent);
  const ir::Stmt *chosen = nullptr;
  std::tuple<bool, bool, std::size_t> best;
  std::string lines;
  ir::forEachStmt(schedule.body, [&](const ir::Stmt &stmt) {
    const auto found = records.find(&stmt);
    if (found == records.end() || found->second.reads == 0)
      return;
    lines += (lines.empty() ? "" : ", ") + std::to_string(stmt.where.line());
    const std::tuple rank{stmt.kind == ir::Stmt::Kind::AtomicWhile, setsRegisters(stmt),
                          found->second.reads};
    // An inner loop comes after the one around it, and so wins a tie.
    if (line.value_or(stmt.where.line()) == stmt.where.line() && rank >= best) {
      chosen = &stmt;
      best = rank;
    }
  });
  if (lines.empty())
    throw Error(schedule.where, "no loop reads a bit of the exponent in its body",
                "'atomc trace' sorts the rounds of a loop by the bits that they read");
  if (!chosen)
    throw Error("no loop that reads the exponent starts on line " + std::to_string(*line),
                "--loop can be " + lines);
  return *chosen;
}

std::vector<Label> labelRounds(const ir::Schedule &schedule, unsigned k, const mpz_class &exponent,
                               const ir::Stmt &loop, std::uint64_t seed) {
  return std::move(watchLoops(schedule, k, exponent, seed)[&loop].rounds);
}

} // namespace atomc::trace
