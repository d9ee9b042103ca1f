#include "ir/secrecy.h"
#include "ir/walk.h"
#include "verify/drain.h"
#include "verify/lockstep.h"
#include "verify/properties.h"
#include "verify/round_count.h"

namespace atomc::verify {
namespace {

std::vector<const ir::Stmt *> secretTests(const ir::Schedule &schedule, ir::Secrecy::Flow flow) {
  const ir::Secrecy secrecy(schedule, flow);
  std::vector<const ir::Stmt *> tests;
  ir::forEachStmt(schedule.body, [&](const ir::Stmt &stmt) {
    if (secrecy.hasSecretTest(stmt))
      tests.push_back(&stmt);
  });
  return tests;
}

/// Whether every test is a function of k, but that of one atomic loop, which runs once. Its number
/// of rounds then fixes every branch, and the total fixes that number.
bool onlyRoundsAreSecret(const ir::Schedule &schedule) {
  const auto tests = secretTests(schedule, ir::Secrecy::Flow::DataAndControl);
  return tests.size() == 1 && tests[0]->kind == ir::Stmt::Kind::AtomicWhile &&
         std::ranges::any_of(schedule.body, [&](const ir::Stmt &top) { return &top == tests[0]; });
}

} // namespace

// Three arguments, the cheapest first. If no secret reaches a test through data, then by induction
// two runs with one k hold the same public integers and pass each test alike, so no secret can flow
// through control either. If one outermost loop has the only secret test, equal rounds mean equal
// branches. Otherwise the product of the automaton with itself decides.
Attempt proveUniform(Model &model) {
  const ir::Schedule &schedule = model.schedule();
  if (Attempt stuck = proveDrainsAlike(schedule))
    return stuck;
  if (secretTests(schedule, ir::Secrecy::Flow::Data).empty())
    return std::nullopt;
  // A count of the rounds says nothing of a run that never ends, so that rests on `safe`.
  if (onlyRoundsAreSecret(schedule) &&
      (schedule.leaksRounds || (proveRoundsFollowFromLength(model) && !proveSafe(model))))
    return std::nullopt;
  return proveLockstep(model, [](const auto &, const auto &) { return std::nullopt; });
}

} // namespace atomc::verify
