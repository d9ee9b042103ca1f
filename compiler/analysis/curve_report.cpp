#include "analysis/curve_report.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::analysis {
namespace {

/// As in "12 M + 4 S + 7 A".
std::string fieldSum(const Counts &counts) {
  const std::pair<mpq_class, const char *> terms[]{
      {counts[Measure::Invert], " I"}, {counts[Measure::Multiply], " M"},
      {counts[Measure::Square], " S"}, {counts[Measure::Add] + counts[Measure::Subtract], " A"},
      {counts[Measure::Halve], " H"},  {counts[Measure::Compare], " E"},
      {counts[Measure::Select], " C"}};
  std::vector<std::string> parts;
  for (const auto &[count, letter] : terms)
    if (count != 0)
      parts.push_back(decimal(count) + letter);
  return parts.empty() ? "-" : llvm::join(parts, " + ");
}

llvm::json::Object fieldCountsJson(const Counts &counts, const Weights &weights) {
  return llvm::json::Object{
      {"mul", counts[Measure::Multiply].get_str()}, {"sqr", counts[Measure::Square].get_str()},
      {"add", counts[Measure::Add].get_str()},      {"sub", counts[Measure::Subtract].get_str()},
      {"half", counts[Measure::Halve].get_str()},   {"inv", counts[Measure::Invert].get_str()},
      {"cost", weights.serial(counts).get_str()}};
}

llvm::json::Object guardedJson(const FieldCounts &counts, const Weights &weights) {
  llvm::json::Object guards = fieldCountsJson(counts.guards, weights);
  guards["equal"] = counts.guards[Measure::Compare].get_str();
  guards["cmov"] = counts.guards[Measure::Select].get_str();
  llvm::json::Object object = fieldCountsJson(counts.formulas, weights);
  object["guards"] = std::move(guards);
  return object;
}

} // namespace

Table curveTable(const CurveCost &cost, const ReportOptions &options) {
  Table table{{"", "formulas", "cost", "guards", "cost"}};
  const auto addRow = [&](std::string name, const FieldCounts &counts) {
    std::ranges::replace(name, '_', ' ');
    table.push_back({std::move(name), fieldSum(counts.formulas),
                     decimal(options.weights.serial(counts.formulas)), fieldSum(counts.guards),
                     decimal(options.weights.serial(counts.guards))});
  };
  for (const auto &[name, counts] : cost.each.operations())
    addRow(name, *counts);
  if (cost.pointsPerBit)
    addRow("for a bit", cost.each.expand(*cost.pointsPerBit));
  if (cost.total)
    addRow("a call at k = " + std::to_string(options.k), *cost.total);
  return table;
}

std::string curveHeading(const CurveCost &cost) {
  return "Field operations on " + cost.curve + ", with the formulas " + cost.formulas;
}

std::vector<std::string> curveSentences(const CurveCost &cost) {
  std::vector<std::string> sentences{
      "I is a division, a * inv(b) or inv(b). E is a test of equality, and C a masked move."};
  if (const std::optional<Counts> &points = cost.pointsPerBit)
    sentences.push_back("On points, a bit takes " + (*points)[Measure::Multiply].get_str() +
                        " add + " + (*points)[Measure::Square].get_str() + " double.");
  if (cost.total && cost.samples > 1)
    sentences.push_back("The call is the mean of " + std::to_string(cost.samples) +
                        " random scalars.");
  return sentences;
}

llvm::json::Object curveJson(const CurveCost &cost, const ReportOptions &options) {
  llvm::json::Object operations;
  for (const auto &[name, counts] : cost.each.operations())
    operations[name] = guardedJson(*counts, options.weights);
  llvm::json::Object object{{"name", cost.curve},
                            {"formulas", cost.formulas},
                            {"operations", std::move(operations)},
                            {"k", options.k}};
  if (const std::optional<Counts> &points = cost.pointsPerBit) {
    object["points_per_bit"] = llvm::json::Object{{"add", (*points)[Measure::Multiply].get_str()},
                                                  {"double", (*points)[Measure::Square].get_str()},
                                                  {"negate", (*points)[Measure::Invert].get_str()}};
    object["per_bit"] = guardedJson(cost.each.expand(*points), options.weights);
  }
  if (cost.total) {
    object["total"] = guardedJson(*cost.total, options.weights);
    object["samples"] = cost.samples;
  }
  return object;
}

} // namespace atomc::analysis
