#include "trace/report.h"

#include "support/number.h"
#include "support/wording.h"

#include <llvm/Support/Format.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace atomc::trace {
namespace {

namespace json = llvm::json;

constexpr int reportVersion = 1;
constexpr const char *groupNames[] = {"zeros", "ones"};

struct Words {
  const char *key;
  const char *sentence;
};

Words wordsFor(Lengths lengths) {
  switch (lengths) {
  case Lengths::Same:
    return {"same", "all rounds have the same length"};
  case Lengths::ByRoundNumber:
    return {"by_round_number", "a round's length depends on its number, and not on its bit"};
  case Lengths::TellBit:
    return {"tell_bit", "a round's length tells its bit"};
  default:
    return {"varying", "the rounds differ in length"};
  }
}

/// How many positions differ by one test.
std::size_t total(const Comparison &comparison, std::size_t Finding::*test) {
  std::size_t count = 0;
  for (const Finding &finding : comparison.findings)
    count += finding.*test;
  return count;
}

void printLengths(llvm::raw_ostream &out, const Study &study) {
  out << "rounds of the loop on line " << study.loopLine << ":\n";
  for (unsigned label = 0; label < 2; ++label) {
    const Group &group = study.comparison.groups[label];
    out << "  " << group.rounds << " that read " << (label ? "a one" : "only zeros");
    if (group.rounds)
      out << ", of " << group.shortest
          << (group.longest > group.shortest ? " to " + std::to_string(group.longest) : "")
          << " instructions";
    out << '\n';
  }
  out << wordsFor(study.comparison.lengths).sentence << '\n';
}

void printTests(llvm::raw_ostream &out, const Study &study) {
  const Comparison &comparison = study.comparison;
  if (comparison.points.empty()) {
    out << "nothing is compared: the tests need two rounds of each kind\n";
    return;
  }
  std::size_t width = 12;
  for (const Finding &finding : comparison.findings)
    width = std::max(width, finding.function.size());
  out << "of " << comparison.points.size() << " positions in a round, "
      << total(comparison, &Finding::byWelch) << " differ by Welch's t-test and "
      << total(comparison, &Finding::byMannWhitney) << " by Mann-Whitney"
      << llvm::format(" (p < %g / %zu):\n", study.experiment.alpha, comparison.points.size())
      << "  " << llvm::left_justify("function", width)
      << "  positions    Welch  Mann-Whitney  largest t  at position\n";
  for (const Finding &finding : comparison.findings)
    out << "  " << llvm::left_justify(finding.function, width)
        << llvm::format(" %10zu %8zu %13zu %10.1f %12zu\n", finding.samples, finding.byWelch,
                        finding.byMannWhitney, comparison.points[finding.peak].welch.statistic,
                        finding.peak);
}

/// Null for an infinite t, from groups that do not vary.
json::Value finite(double number) {
  return std::isfinite(number) ? json::Value(number) : nullptr;
}

/// A symbol or a path may be any bytes.
json::Value jsonText(const std::string &bytes) {
  return json::isUTF8(bytes) ? bytes : json::fixUTF8(bytes);
}

json::Object toJson(const Comparison &comparison, const Finding &finding) {
  const double t = comparison.points[finding.peak].welch.statistic;
  return json::Object{{"function", finding.function}, {"positions", finding.samples},
                      {"welch", finding.byWelch},     {"mann_whitney", finding.byMannWhitney},
                      {"largest_t", finite(t)},       {"at", finding.peak}};
}

void addRounds(json::Object &report, const Study &study) {
  const Comparison &comparison = study.comparison;
  report["loop_line"] = study.loopLine;
  report["lengths"] = wordsFor(comparison.lengths).key;
  report["positions"] = comparison.points.size();
  report["welch"] = total(comparison, &Finding::byWelch);
  report["mann_whitney"] = total(comparison, &Finding::byMannWhitney);
  for (unsigned label = 0; label < 2; ++label) {
    const Group &group = comparison.groups[label];
    report[groupNames[label]] = json::Object{
        {"rounds", group.rounds}, {"shortest", group.shortest}, {"longest", group.longest}};
  }
  json::Array functions;
  for (const Finding &finding : comparison.findings)
    functions.push_back(toJson(comparison, finding));
  report["functions"] = std::move(functions);
  json::Array parts;
  for (const auto &[function, stretch] : comparison.parts)
    parts.push_back(
        json::Object{{"function", function}, {"begin", stretch.begin}, {"end", stretch.end}});
  report["parts"] = std::move(parts);
}

double rounded(double share) {
  return std::round(1000 * share) / 1000;
}

/// The highest share, and null if the attack was not run in one of the models.
json::Value shareOf(llvm::ArrayRef<Score> scores) {
  double most = 0;
  for (const Score &score : scores) {
    if (!score.notRun.empty())
      return nullptr;
    most = std::max(most, score.right);
  }
  return rounded(most);
}

json::Object toJson(const Verdict &verdict, json::Object figures) {
  if (verdict.kind == Verdict::Kind::NotRun)
    return json::Object{{"verdict", "not_run"}, {"reason", jsonText(verdict.text)}};
  figures["verdict"] = verdict.kind == Verdict::Kind::Leaks ? "leaks" : "nothing_found";
  return figures;
}

json::Object toJson(const Score &score) {
  return toJson(verdictOn(score), json::Object{{"secret", jsonText(score.secret)},
                                               {"bits", std::lround(score.bits)},
                                               {"right", rounded(score.right)},
                                               {"margin", rounded(score.margin)},
                                               {"whole_keys", rounded(score.wholeKeys)}});
}

json::Object toJson(const Study &study, const TTest &test) {
  json::Object figures{{"positions", test.positions},
                       {"differing", test.differing},
                       {"largest_t", finite(test.largest)},
                       {"threshold", test.threshold}};
  if (study.isOperation)
    figures["inevitable"] =
        json::Object{{"loading", test.inevitable[0]}, {"result", test.inevitable[1]}};
  return toJson(verdictOn(study.tTests, test), std::move(figures));
}

json::Object toJson(const Study &study, Model model) {
  json::Object results{{"bits_right", shareOf(study.scores.single[model])},
                       {"pairs", shareOf(study.scores.pairs[model])},
                       {"single_attack", toJson(study.scores.single[model])},
                       {"pairs_attack", toJson(study.scores.pairs[model])},
                       {"t_test", toJson(study, study.tTests.varying[model])}};
  if (study.isOperation)
    results["t_test_fixed_input"] =
        toJson(study, study.tTests.fixedInput ? (*study.tTests.fixedInput)[model] : TTest{});
  return results;
}

json::Object toJson(const Lead &lead) {
  constexpr const char *keys[] = {"single", "pairs", "t-test", "t-test-fixed-input", "t-test"};
  const Location &location = lead.location;
  return json::Object{{"attack", keys[static_cast<unsigned>(lead.by)]},
                      {"file", location.line ? jsonText(location.file) : nullptr},
                      {"line", location.line ? json::Value(location.line) : nullptr},
                      {"function", jsonText(location.function)},
                      {"address", lead.address},
                      {"instructions", lead.instructions},
                      {"model", modelNames[lead.model]},
                      {"strength", finite(lead.strength)},
                      {"follows", jsonText(lead.subject)}};
}

void printVerdict(llvm::raw_ostream &out, const std::string &name, const Verdict &verdict) {
  out << "  " << llvm::left_justify(name + ':', 26)
      << (verdict.kind == Verdict::Kind::NotRun ? "not run, which is no pass: " : "")
      << verdict.text << '\n';
}

void printAttacks(llvm::raw_ostream &out, const Study &study) {
  const Experiment::Attacks &asked = study.experiment.attacks;
  const auto printLeads = [&](Lead::By by, unsigned most) {
    const bool saysWhat = by != Lead::By::TTest && by != Lead::By::FixedInputTTest;
    unsigned shown = 0;
    for (const Lead &lead : study.leads)
      if (lead.by == by && shown++ < most)
        out << "    " << placeOf(lead) << ", in " << lead.location.function << ": "
            << strengthOf(lead) << (saysWhat ? " for " + lead.subject : "") << '\n';
  };
  const auto print = [&](Lead::By by, const auto &verdictIn) {
    for (const Model model : models)
      printVerdict(out, titleOf(by) + std::string(", ") + modelNames[model], verdictIn(model));
    printLeads(by, 3);
  };
  const TTests &tests = study.tTests;
  if (asked.single || asked.pairs) {
    out << "bits right from one trace, where 50% is nothing";
    if (study.profiled)
      out << " (" << study.profiled << " profiled, " << study.fresh << " guessed)";
    out << ":\n";
  }
  if (asked.single)
    print(Lead::By::Single, [&](Model model) { return verdictOn(study.scores.single[model]); });
  if (asked.pairs)
    print(Lead::By::Pairs, [&](Model model) { return verdictOn(study.scores.pairs[model]); });
  if (study.scores.fromLength)
    printVerdict(out, "the trace's length alone",
                 {Verdict::Kind::Leaks, percent(*study.scores.fromLength)});
  if (asked.tTest) {
    out << "a fixed secret against random ones:\n";
    print(Lead::By::TTest, [&](Model model) { return verdictOn(tests, tests.varying[model]); });
  }
  if (tests.fixedInput) {
    out << "the same with a fixed known input:\n";
    print(Lead::By::FixedInputTTest,
          [&](Model model) { return verdictOn(tests, (*tests.fixedInput)[model]); });
    out << "set apart as inevitable:\n  " << inevitableOf(tests) << '\n';
    printLeads(Lead::By::Inevitable, 6);
  }
  if (asked.correlation) {
    out << "with a known base:\n";
    printVerdict(out, std::string("correlation, ") + modelNames[study.experiment.model],
                 verdictOn(study.correlation));
  }
}

} // namespace

std::string percent(double share) {
  return llvm::formatv("{0:F1}%", 100 * share);
}

Verdict verdictOn(const Score &score) {
  if (!score.notRun.empty())
    return {Verdict::Kind::NotRun, score.notRun};
  const std::string share = percent(score.right) + " of " + score.secret;
  if (!score.beatsChance())
    return {Verdict::Kind::NothingFound,
            share + ", which is within " + percent(score.margin) + " of chance"};
  if (score.wholeKeys == 0)
    return {Verdict::Kind::Leaks, share};
  return {Verdict::Kind::Leaks,
          share + ", and the whole of it in " + percent(score.wholeKeys) + " of the traces"};
}

std::string inevitableOf(const TTests &tests) {
  if (!tests.inLockstep)
    return "nothing, since the calls do not all take one path and the same addresses";
  std::array<std::size_t, inevitableNames.size()> most{};
  for (const ByModel<TTest> &comparison : {tests.varying, tests.fixedInput.value()})
    for (const TTest &test : comparison)
      for (std::size_t reason = 0; reason < most.size(); ++reason)
        most[reason] = std::max(most[reason], test.inevitable[reason]);
  return llvm::formatv("up to {0} positions differ by {1}, and {2} by {3}", most[0],
                       inevitableNames[0], most[1], inevitableNames[1]);
}

Verdict verdictOn(const TTests &tests, const TTest &test) {
  if (!tests.notRun.empty())
    return {Verdict::Kind::NotRun, tests.notRun};
  return {test.differing ? Verdict::Kind::Leaks : Verdict::Kind::NothingFound,
          llvm::formatv("{0} of {1} positions differ; the largest |t| is {2:F1}", test.differing,
                        test.positions, test.largest)};
}

Verdict verdictOn(const Correlation &correlation) {
  if (!correlation.notRun.empty())
    return {Verdict::Kind::NotRun, correlation.notRun};
  return {correlation.broken() ? Verdict::Kind::Leaks : Verdict::Kind::NothingFound,
          llvm::formatv("{0}: {1} traces give {2} of the first {3} bits",
                        correlation.broken() ? "broken" : "not broken", correlation.traces,
                        correlation.right, correlation.bits)};
}

std::string titleOf(const Study &study) {
  std::string title;
  llvm::raw_string_ostream(title) << study.name << " on " << study.target << ": "
                                  << countOf(study.experiment.traces, "simulated trace",
                                             "simulated traces")
                                  << ", Hamming " << modelNames[study.experiment.model]
                                  << llvm::format(", noise %g", study.experiment.noise);
  return title;
}

const char *titleOf(Lead::By by) {
  constexpr const char *titles[] = {"single samples", "pairs", "t-test", "t-test", "t-test"};
  return titles[static_cast<unsigned>(by)];
}

std::string placeOf(const Lead &lead) {
  if (lead.location.line == 0)
    return toHex(lead.address);
  return std::filesystem::path(lead.location.file).filename().string() + ':' +
         std::to_string(lead.location.line);
}

std::string strengthOf(const Lead &lead) {
  if (lead.by >= Lead::By::TTest)
    return llvm::formatv("|t| {0:F1}", lead.strength);
  if (lead.strength < 0.01)
    return "SNR below 0.01";
  return llvm::formatv(lead.strength < 10 ? "SNR {0:F2}" : "SNR {0:F0}", lead.strength);
}

void printRounds(llvm::raw_ostream &out, const Study &study) {
  printLengths(out, study);
  printTests(out, study);
  if (study.experiment.exponent || study.experiment.traces == 1)
    out << "with one exponent, what depends only on a round's number can seem to depend on its "
           "bit\n";
}

void printReport(llvm::raw_ostream &out, const Study &study) {
  out << titleOf(study) << '\n';
  if (study.hasRounds())
    printRounds(out, study);
  if (!study.foundLoop.empty())
    out << "found " << study.foundLoop << '\n';
  printAttacks(out, study);
  if (study.experiment.keepsSamples && study.traces.size() < study.experiment.traces)
    out << "the folder holds the first " << countOf(study.traces.size(), "trace", "traces") << '\n';
}

json::Object toJson(const Study &study) {
  const Experiment &experiment = study.experiment;
  const Correlation &correlation = study.correlation;
  json::Object report{
      {"format_version", reportVersion},
      {study.isOperation   ? "operation"
       : study.hasRounds() ? "schedule"
                           : "function",
       jsonText(study.name)},
      {"target", study.target},
      {"model", modelNames[experiment.model]},
      {"noise", experiment.noise},
      {"seed", experiment.seed},
      {"alpha", experiment.alpha},
      {"traces", experiment.traces},
      {"samples", study.longestTrace},
      {"profiled", study.profiled},
      {"fresh", study.fresh},
      {"bits_right", shareOf(study.scores.single)},
      {"pairs", shareOf(study.scores.pairs)},
      {"from_length", rounded(study.scores.fromLength.value_or(0.5))},
      {"correlation", toJson(verdictOn(correlation), json::Object{{"traces", correlation.traces},
                                                                  {"bits", correlation.bits},
                                                                  {"decided", correlation.decided},
                                                                  {"right", correlation.right}})}};
  for (const Model model : models)
    report[modelNames[model]] = toJson(study, model);
  json::Array findings;
  json::Array inevitable;
  for (const Lead &lead : study.leads)
    (lead.by == Lead::By::Inevitable ? inevitable : findings).push_back(toJson(lead));
  report["findings"] = std::move(findings);
  if (study.isOperation)
    report["inevitable"] = std::move(inevitable);
  if (!study.protection.empty())
    report["protect"] = study.protection;
  if (study.tTests.notRun.empty())
    report["lockstep"] = study.tTests.inLockstep;
  if (study.hasRounds())
    addRounds(report, study);
  return report;
}

} // namespace atomc::trace
