#include "driver/point_curve.h"

#include "support/diagnostic.h"
#include "support/wording.h"

namespace atomc::tool {

ir::Schedule specialiseFor(const curves::Curve &curve, ir::Schedule schedule,
                           sema::Definitions definitions) {
  for (const auto &[name, a] : schedule.points->choices)
    if (!schedule.points->a && curve.field.integer(a) == curve.a &&
        definitions.emplace(name, 1).second) {
      sema::Settable names;
      return sema::readSchedule(schedule.source, definitions, {}, names);
    }
  return schedule;
}

void checkMeantFor(const curves::Curve &curve, const ir::Schedule &schedule) {
  const ir::PointBase &base = *schedule.points;
  const std::string hint = "choose another curve, or a 'group' schedule, which runs on any";
  if (curve.form != (base.binary ? curves::CurveForm::Binary : curves::CurveForm::Weierstrass))
    throw Error(schedule.where,
                quote(schedule.name) + " is for " + base.formName() + " curves, and " +
                    quote(curve.name) + " is " + nameOf(curve.form),
                hint);
  if (base.a && curve.field.integer(*base.a) != curve.a)
    throw Error(schedule.where,
                quote(schedule.name) + " is for curves with a = " + base.a->get_str() + ", and " +
                    quote(curve.name) + " has another",
                hint);
}

} // namespace atomc::tool
