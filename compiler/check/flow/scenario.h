#pragma once

#include "check/audit.h"
#include "machine/image.h"

namespace atomc::audit {

/// Audits the calls of one scenario, and adds what it finds to the report.
void auditScenario(const Image &image, const Request &request, Scenario scenario, Report &report);

} // namespace atomc::audit
