#include "ir/points.h"

#include "ir/schedule.h"

namespace atomc::ir {
namespace {

void eraseViews(Block &block) {
  std::erase_if(block, [](const Stmt &stmt) { return stmt.kind == Stmt::Kind::View; });
  for (Stmt &stmt : block) {
    eraseViews(stmt.body);
    eraseViews(stmt.otherwise);
  }
}

} // namespace

std::string describeBase(const Schedule &schedule) {
  const PointBase &base = *schedule.points;
  const auto name = [&](CurveValue value) { return base.names[static_cast<unsigned>(value)]; };
  const std::string b = !name(CurveValue::B).empty() ? name(CurveValue::B)
                        : !name(CurveValue::SquareRoot).empty()
                            ? name(CurveValue::SquareRoot) + " ** 2"
                            : name(CurveValue::FourthRoot) + " ** 4";
  return std::string(base.formName()) + '(' + name(CurveValue::X) + ", " + name(CurveValue::Y) +
         ", " + (base.a ? base.a->get_str() : name(CurveValue::A)) + ", " + b + ')';
}

bool mayMeetException(const Schedule &schedule) {
  return schedule.points && (schedule.points->margin || schedule.mayFail);
}

std::string describeOrderBound(const Schedule &schedule) {
  const unsigned margin = schedule.points->margin.value();
  return schedule.exponentName() + " < order(" + schedule.baseName() + ')' +
         (margin ? " - " + std::to_string(margin) : "");
}

Schedule withoutViews(Schedule schedule) {
  eraseViews(schedule.body);
  return schedule;
}

} // namespace atomc::ir
