#include "verify/verify.h"

namespace atomc::verify {

Report verifySchedule(const ir::Schedule &schedule, const Options & /*options*/) {
  std::vector<ir::Property> claims{ir::Property::Safe, ir::Property::Correct,
                                   ir::Property::Uniform};
  for (const ir::Resistance &resistance : schedule.resists)
    claims.push_back(resistance.property);
  Report report;
  for (const ir::Property claim : claims)
    report.outcomes.push_back(
        {claim, Verdict::Unknown, {schedule.where, "there is no analysis for this property"}});
  return report;
}

} // namespace atomc::verify
