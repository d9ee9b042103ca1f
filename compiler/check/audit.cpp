#include "check/flow/environment.h"
#include "check/flow/scenario.h"

namespace atomc::audit {

bool Report::complete() const {
  return std::ranges::count(findings, Finding::Kind::Incomplete, &Finding::kind) == 0;
}

ExitStatus Report::status() const {
  if (clean())
    return ExitStatus::Done;
  const auto incomplete = std::ranges::count(findings, Finding::Kind::Incomplete, &Finding::kind);
  return incomplete == std::ssize(findings) ? ExitStatus::Unknown : ExitStatus::Failed;
}

Report auditImage(const std::string &path, const Request &request) {
  if (request.scenarios.empty() || std::ranges::any_of(request.scenarios, &Scenario::empty))
    throw Error("the audit was given no function", "");
  const Image image = readImage(path);
  for (const std::string &name : request.requiredFunctions)
    functionAddress(image, name);
  Report report{.target = image.architecture->target};
  for (const Scenario &scenario : request.scenarios)
    auditScenario(image, request, scenario, report);
  return report;
}

} // namespace atomc::audit
