#include "check/audit.h"

#include "support/wording.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <algorithm>

namespace atomc::audit {
namespace {

namespace json = llvm::json;

constexpr int reportVersion = 1;

struct KindText {
  const char *name;
  const char *hint;
};

KindText textOf(Finding::Kind kind) {
  switch (kind) {
  case Finding::Kind::Branch:
    return {"branch", ""};
  case Finding::Kind::Skip:
    return {"skip", ""};
  case Finding::Kind::Address:
    return {"address", "in memory without a cache, '--memory indexed' declares this leak"};
  case Finding::Kind::VariableTime:
    return {"variable_time", ""};
  case Finding::Kind::StackLeftover:
    return {"stack_leftover", ""};
  case Finding::Kind::RegisterLeftover:
    return {"register_leftover", ""};
  case Finding::Kind::StackFigure:
    return {"stack_figure", ""};
  case Finding::Kind::Weight:
    return {"weight", ""};
  case Finding::Kind::Distance:
    return {"distance", ""};
  case Finding::Kind::Unproved:
    return {"unproved", ""};
  case Finding::Kind::Incomplete:
    break;
  }
  return {"incomplete", ""};
}

std::string hexAddress(std::uint32_t address) {
  return "0x" + llvm::utohexstr(address, true, 4);
}

std::string quotedList(const std::vector<std::string> &names, llvm::StringRef separator) {
  return llvm::join(llvm::map_range(names, quote), separator);
}

std::string sentenceOf(const Finding &finding) {
  std::string text = (finding.instruction.empty() ? "this" : "'" + finding.instruction + "'") +
                     ' ' + finding.message;
  if (!finding.secrets.empty())
    text += (finding.secrets.size() == 1 ? " the secret " : " the secrets ") +
            quotedList(finding.secrets, ", ");
  return text;
}

/// Symbols are bytes, and JSON is UTF-8.
std::string valid(const std::string &text) {
  return json::isUTF8(text) ? text : json::fixUTF8(text);
}

json::Array validList(const std::vector<std::string> &texts) {
  return json::Array(llvm::map_range(texts, valid));
}

json::Array findingList(const std::vector<Finding> &findings) {
  json::Array list;
  for (const Finding &finding : findings) {
    json::Object object{
        {"kind", nameOf(finding.kind)},          {"address", hexAddress(finding.address)},
        {"instruction", finding.instruction},    {"function", valid(finding.function)},
        {"callers", validList(finding.callers)}, {"secrets", validList(finding.secrets)},
        {"message", valid(sentenceOf(finding))}};
    if (finding.waiver)
      object["reason"] = valid(finding.reason);
    list.push_back(std::move(object));
  }
  return list;
}

void addCorrectness(json::Object &object, const Report &report) {
  const exact::Correctness &correctness = *report.correctness;
  json::Array gaps;
  for (const auto &[part, reason] : correctness.gaps)
    gaps.push_back(json::Object{{"part", valid(part)}, {"reason", valid(reason)}});
  object["correct"] = nameOf(*report.correct());
  if (const std::optional<Verdict> kernels = report.kernels())
    object["kernels"] = nameOf(*kernels);
  object["proved"] = validList(correctness.proved);
  object["tested_only"] = std::move(gaps);
  if (const auto &found = correctness.counterexample) {
    json::Object inputs;
    for (const auto &[name, value] : found->inputs)
      inputs[name] = value;
    object["counterexample"] = json::Object{{"function", valid(found->function)},
                                            {"inputs", std::move(inputs)},
                                            {"outcome", valid(found->outcome)}};
  }
}

bool allAre(const std::vector<Finding> &findings, Finding::Kind kind) {
  return std::ranges::count(findings, kind, &Finding::kind) == std::ssize(findings);
}

} // namespace

const char *nameOf(Finding::Kind kind) {
  return textOf(kind).name;
}

Diagnostic diagnose(const Finding &finding, Severity severity) {
  Diagnostic diagnostic{.message = hexAddress(finding.address) + " in " + quote(finding.function) +
                                   ": " + sentenceOf(finding),
                        .hint = finding.waiver ? "" : textOf(finding.kind).hint,
                        .severity = finding.waiver || finding.kind == Finding::Kind::Unproved
                                        ? Severity::Warning
                                        : severity};
  if (!finding.callers.empty())
    diagnostic.notes.push_back("called from " + quotedList(finding.callers, ", from "));
  if (finding.waiver)
    diagnostic.notes.push_back("waived: " + finding.reason);
  if (finding.kind == Finding::Kind::Incomplete)
    diagnostic.notes.emplace_back("the audit is incomplete from here on, and may miss a leak");
  return diagnostic;
}

Diagnostic diagnose(const exact::Counterexample &counterexample) {
  Diagnostic diagnostic{
      .message = "the machine code of " + quote(counterexample.function) + " is wrong: " +
                 (counterexample.ranNatively ? "on this machine" : "in the simulator") + " it " +
                 counterexample.outcome};
  for (const auto &[name, value] : counterexample.inputs)
    diagnostic.notes.push_back("with " + name + " = " + value);
  return diagnostic;
}

json::Value toJson(const Report &report) {
  json::Array functions;
  for (const FunctionReport &function : report.functions)
    functions.push_back(json::Object{{"function", valid(function.function)},
                                     {"arguments", toString(function.arguments)},
                                     {"stack_bytes", function.stackBytes}});
  json::Object object{{"version", reportVersion},
                      {"target", report.target},
                      {"verdict", report.verdict()},
                      {"complete", report.complete()},
                      {"functions", std::move(functions)},
                      {"findings", findingList(report.findings)},
                      {"declassified", validList(report.declassified)},
                      {"assumptions", validList(report.assumptions)},
                      {"steps", report.steps}};
  if (!report.waived.empty())
    object["waived"] = findingList(report.waived);
  if (const std::optional<Verdict> power = report.power()) {
    object["power"] = nameOf(*power);
    if (report.provesOnlySchedules())
      object["power_schedules"] = nameOf(Verdict::Proved);
    object["power_findings"] = findingList(report.powerFindings);
  }
  if (report.correctness)
    addCorrectness(object, report);
  return object;
}

bool Report::complete() const {
  return checksFlow && std::ranges::count(findings, Finding::Kind::Incomplete, &Finding::kind) == 0;
}

ExitStatus Report::status() const {
  if (!allAre(findings, Finding::Kind::Incomplete) || power() == Verdict::Refuted ||
      correct() == Verdict::Refuted)
    return ExitStatus::Failed;
  return clean() ? ExitStatus::Done : ExitStatus::Unknown;
}

const char *Report::verdict() const {
  if (clean())
    return "clean";
  return allAre(findings, Finding::Kind::Incomplete) ? "unknown" : "leak";
}

/// The proof compares runs instruction by instruction, so it needs a constant flow. A waiver proves
/// nothing.
std::optional<Verdict> Report::power() const {
  if (!checksPower)
    return std::nullopt;
  if (!allAre(powerFindings, Finding::Kind::Unproved))
    return Verdict::Refuted;
  return powerFindings.empty() && allAre(findings, Finding::Kind::StackFigure) &&
                 allAre(waived, Finding::Kind::StackFigure)
             ? Verdict::Proved
             : Verdict::Unknown;
}

bool Report::provesOnlySchedules() const {
  return power() == Verdict::Unknown && clean() && waived.empty() && calledSchedule &&
         !doubtsSchedule;
}

std::optional<Verdict> Report::correct() const {
  if (!correctness)
    return std::nullopt;
  return correctness->counterexample ? Verdict::Refuted
         : correctness->gaps.empty() ? Verdict::Proved
                                     : Verdict::Unknown;
}

std::optional<Verdict> Report::kernels() const {
  if (checksFlow || !correctness)
    return std::nullopt;
  return correctness->provesEveryKernel ? Verdict::Proved : correct();
}

const char *nameOf(Verdict verdict) {
  return verdict == Verdict::Proved    ? "proved"
         : verdict == Verdict::Refuted ? "refuted"
                                       : "unknown";
}

} // namespace atomc::audit
