#include "cli/walk_report.h"

#include "analysis/report.h"
#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>

namespace atomc::cli {
namespace {

std::string equations(const verify::WalkStep::Named &values) {
  std::vector<std::string> parts;
  parts.reserve(values.size());
  for (const auto &[name, value] : values)
    parts.push_back(name + " = " + value);
  return llvm::join(parts, ", ");
}

std::string titleOf(const verify::WalkStep &step) {
  return step.round == 0 ? "line " + std::to_string(step.line)
                         : "round " + std::to_string(step.round);
}

} // namespace

Walks walksOf(const ir::Schedule &schedule, const verify::Report &report) {
  for (const verify::Outcome &outcome : report.outcomes)
    if (outcome.witness && !schedule.isOperation() && outcome.property <= ir::Property::Correct)
      if (std::optional<verify::Walk> walk = verify::walkThrough(schedule, *outcome.witness))
        return {{outcome.property, std::move(*walk)}};
  return {};
}

void reportWithWalk(Diagnostic refutation, const verify::Walk &walk) {
  const bool hasRows =
      llvm::any_of(walk.steps, [](const verify::WalkStep &step) { return !step.rows.empty(); });
  analysis::Table table{{"step", "state", "row", "registers after it"}};
  for (const verify::WalkStep &step : walk.steps)
    table.push_back({titleOf(step), equations(step.state), llvm::join(step.rows, ", "),
                     equations(step.registers)});
  if (!hasRows)
    for (std::vector<std::string> &row : table)
      row.erase(row.begin() + 2);
  refutation.notes.push_back(
      "the run, round by round" +
      (walk.skipped == 0 ? "" : ", after " + countOf(walk.skipped, "step", "steps")) + ":\n" +
      llvm::StringRef(analysis::layOut(table, "  ")).rtrim().str());
  const verify::WalkStep &last = walk.steps.back();
  refutation.notes.push_back(
      walk.reason.empty()
          ? "no one step stands out, so the slip is likely in what every run does"
          : "the first step that goes wrong is " + titleOf(last) +
                (last.rows.empty() ? "" : ", with " + llvm::join(last.rows, " and ")) + ": " +
                walk.reason);
  if (refutation.hint == verify::followTheRun)
    refutation.hint = "compare these steps with the method as it is published";
  report(refutation);
  if (walk.repair)
    report(*walk.repair);
}

void writeWalk(llvm::json::OStream &json, const verify::Walk &walk) {
  const auto writeNamed = [&](const char *key, const verify::WalkStep::Named &values) {
    json.attributeArray(key, [&] {
      for (const auto &[name, value] : values)
        json.value(llvm::json::Object{{"name", name}, {"value", value}});
    });
  };
  json.attributeArray("steps", [&] {
    for (const verify::WalkStep &step : walk.steps)
      json.object([&] {
        if (step.round != 0)
          json.attribute("round", step.round);
        json.attribute("line", step.line);
        writeNamed("state", step.state);
        json.attribute("rows", step.rows);
        writeNamed("registers", step.registers);
      });
  });
  json.attribute("skipped", walk.skipped);
  if (!walk.reason.empty())
    json.attribute("reason", walk.reason);
  if (walk.repair)
    json.attribute("repair", llvm::json::Object{{"line", walk.repair->where.line()},
                                                {"message", walk.repair->message}});
}

} // namespace atomc::cli
