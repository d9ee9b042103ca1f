#pragma once

#include "analysis/report.h"

#include <llvm/Support/JSON.h>

/// The part of a report that is about a curve.
namespace atomc::analysis {

/// A row for each operation on points, for a bit, and for a whole call.
Table curveTable(const CurveCost &cost, const ReportOptions &options);
std::string curveHeading(const CurveCost &cost);
/// How to read the table.
std::vector<std::string> curveSentences(const CurveCost &cost);

llvm::json::Object curveJson(const CurveCost &cost, const ReportOptions &options);

} // namespace atomc::analysis
