#include "ir/queues.h"

#include "ir/walk.h"

#include <algorithm>
#include <map>

namespace atomc::ir {
namespace {

/// Follows which queues may hold entries, along every path whether a run can take it or not.
class PendingPushes {
public:
  explicit PendingPushes(const Schedule &schedule) : schedule_(schedule) {
    Pending pending;
    follow(schedule.body, pending);
  }

  std::optional<EarlyUse> found;

private:
  /// For each such queue, a push that may have filled it.
  using Pending = std::map<QueueId, const Stmt *>;

  void use(const Expr &root, const Pending &pending) {
    forEachExpr(root, [&](const Expr &expr) {
      for (const auto &[queue, push] : pending)
        if (!found && expr.op == Op::Load && expr.variable == schedule_.queues[queue].targets)
          found = {push, &expr};
    });
  }

  void follow(const Block &block, Pending &pending) {
    for (const Stmt &stmt : block)
      follow(stmt, pending);
    for (const Stmt &stmt : block)
      if (!found && stmt.kind == Stmt::Kind::Queue && pending.contains(stmt.queue))
        found = {pending.at(stmt.queue), nullptr};
  }

  void follow(const Stmt &stmt, Pending &pending) {
    if (stmt.kind == Stmt::Kind::Push) {
      use(stmt.values[0].operands[1], pending);
      pending.emplace(stmt.queue, &stmt);
      return;
    }
    if (stmt.kind == Stmt::Kind::Drain)
      pending.erase(stmt.queue);
    for (const std::vector<Expr> *list : {&stmt.places, &stmt.values})
      for (const Expr &expr : *list)
        use(expr, pending);

    if (stmt.kind == Stmt::Kind::If) {
      Pending otherwise = pending;
      follow(stmt.body, pending);
      follow(stmt.otherwise, otherwise);
      pending.merge(otherwise);
    } else if (!stmt.body.empty()) {
      followLoop(stmt, pending);
    }
  }

  /// What a loop adds does not depend on what it starts with, so it is found only once.
  void followLoop(const Stmt &loop, Pending &pending) {
    const auto [added, isNew] = addedByLoop_.try_emplace(&loop);
    if (isNew)
      follow(loop.body, added->second);
    pending.insert(added->second.begin(), added->second.end());
    Pending inside = pending;
    follow(loop.body, inside);
  }

  const Schedule &schedule_;
  std::map<const Stmt *, Pending> addedByLoop_;
};

bool drainsInLoop(const Block &block, QueueId queue, bool inLoop) {
  return std::ranges::any_of(block, [&](const Stmt &stmt) {
    return (inLoop && stmt.kind == Stmt::Kind::Drain && stmt.queue == queue) ||
           drainsInLoop(stmt.body, queue, inLoop || stmt.kind != Stmt::Kind::If) ||
           drainsInLoop(stmt.otherwise, queue, inLoop);
  });
}

} // namespace

Pace::Pace(const Queue &queue, unsigned size)
    : gain(queue.rate.get_num().get_si()), price(queue.rate.get_den().get_si()),
      start(-price * mpz_class(queue.prefill * size).get_si()) {}

bool Pace::multiplies(std::int64_t turn) const {
  const std::int64_t earned = start + gain * (turn + 1);
  return earned >= price && earned % price < gain;
}

std::optional<EarlyUse> findEarlyUse(const Schedule &schedule) {
  return schedule.queues.empty() ? std::nullopt : PendingPushes(schedule).found;
}

bool hasUnpaddedDrain(const Schedule &schedule) {
  return !std::ranges::all_of(schedule.queues, &Queue::padded);
}

bool declaresDrain(const Schedule &schedule, QueueId queue) {
  return schedule.leaksDrain && !drainsInLoop(schedule.body, queue, false);
}

} // namespace atomc::ir
