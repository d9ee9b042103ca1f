#include "verify/requirements.h"

#include "eval/valid_exponent.h"
#include "ir/integer_ops.h"
#include "ir/walk.h"
#include "support/diagnostic.h"
#include "support/limits.h"
#include "support/wording.h"

#include <string_view>
#include <utility>

namespace atomc::verify {
namespace {

[[noreturn]] void failRequirements(const ir::Schedule &schedule) {
  constexpr std::size_t maxShown = 8;
  Diagnostic diagnostic{schedule.where,
                        "no input meets what " + quote(schedule.name) + " requires, with any " +
                            schedule.lengthName() + " up to " +
                            std::to_string(limits::exponentBits),
                        "correct the conditions of 'requires'; a proof would say nothing, and the "
                        "generated function would refuse every call"};
  const auto show = [&](std::string_view condition) {
    if (diagnostic.notes.size() < maxShown)
      diagnostic.notes.push_back("it requires " + quote(condition));
    else
      diagnostic.notes.back() = "and more";
  };
  for (const ir::Expr &requirement : schedule.scalarRequirements)
    show(requirement.where.text());
  for (const ir::Expr &requirement : schedule.requirements)
    show(requirement.where.text());
  throw Error(diagnostic);
}

void requireInput(const ir::Schedule &schedule, const Deadline &deadline) {
  for (const ir::Callee &callee : schedule.callees)
    requireInput(callee.schedule, deadline);
  if (schedule.isWrapper() ? !wrapperAdmitsInput(schedule, deadline)
                           : !eval::findValidLength(schedule, deadline))
    failRequirements(schedule);
}

} // namespace

std::optional<std::string> checkRequirements(const ir::Schedule &schedule,
                                             const Deadline &deadline) {
  try {
    requireInput(schedule, deadline);
    return std::nullopt;
  } catch (const GaveUp &reason) {
    return reason.what();
  }
}

std::optional<ir::Schedule> withFewerRequirements(const ir::Schedule &schedule) {
  constexpr unsigned maxReadsKept = 4;
  // A proof is likeliest to need the top bits, so what reads k comes first.
  std::vector<ir::Expr> ordered;
  for (const bool readsLength : {true, false})
    for (const ir::Expr &requirement : schedule.requirements)
      if (ir::uses(requirement, ir::Op::Length, ir::Type::Integer) == readsLength)
        ordered.push_back(requirement);
  std::vector<ir::Expr> kept;
  unsigned readsKept = 0;
  for (ir::Expr &requirement : ordered) {
    unsigned reads = 0;
    ir::forEachExpr(requirement, [&](const ir::Expr &expr) { reads += expr.op == ir::Op::Bit; });
    // `safe` is about the requirements too.
    if (reads == 0 || readsKept + reads <= maxReadsKept || ir::mayFault(requirement)) {
      readsKept += reads;
      kept.push_back(std::move(requirement));
    }
  }
  if (kept.size() == ordered.size())
    return std::nullopt;
  ir::Schedule wider = schedule;
  wider.requirements = std::move(kept);
  return wider;
}

} // namespace atomc::verify
