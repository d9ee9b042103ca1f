#pragma once

#include "analysis/report.h"
#include "driver/schedule_input.h"

namespace atomc::driver {

struct Explanation {
  /// The reports point into these.
  Sources sources;
  analysis::ReportOptions options;
  std::vector<analysis::Report> reports;
};

/// One report for each file or library name, of which there is at least one.
Explanation explain(const std::vector<std::string> &names, const Request &request,
                    const analysis::Weights &weights);

} // namespace atomc::driver
