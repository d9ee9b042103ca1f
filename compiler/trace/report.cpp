#include "trace/report.h"

#include "arithmetic/points/pairing.h"
#include "emit/manifest.h"
#include "support/number.h"
#include "support/wording.h"
#include "trace/npy.h"
#include "trace/plot.h"

#include <llvm/Support/Format.h>

#include <cmath>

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

std::string titleOf(const Study &study) {
  std::string title;
  llvm::raw_string_ostream(title) << study.schedule.name << " on " << study.settings.target->name
                                  << ": "
                                  << countOf(study.experiment.traces, "simulated trace",
                                             "simulated traces")
                                  << ", Hamming " << nameOf(study.experiment.model)
                                  << llvm::format(", noise %g", study.experiment.noise);
  return title;
}

std::size_t longestTrace(const Recording &recording) {
  std::size_t longest = 0;
  for (const Trace &trace : recording.traces)
    longest = std::max(longest, trace.samples.size());
  return longest;
}

/// How many positions differ by one test.
std::size_t total(const Comparison &comparison, std::size_t Finding::*test) {
  std::size_t count = 0;
  for (const Finding &finding : comparison.findings)
    count += finding.*test;
  return count;
}

void printLengths(llvm::raw_ostream &out, const Study &study) {
  out << "rounds of the loop on line " << study.recording.loopLine << ":\n";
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
  out << "of " << comparison.points.size() << " positions in a round, "
      << total(comparison, &Finding::byWelch) << " differ by Welch's t-test and "
      << total(comparison, &Finding::byMannWhitney) << " by Mann-Whitney"
      << llvm::format(" (p < %g / %zu):\n", study.alpha, comparison.points.size())
      << "  function      positions    Welch  Mann-Whitney  largest t  at position\n";
  for (const Finding &finding : comparison.findings)
    out << llvm::format("  %-12s %10zu %8zu %13zu %10.1f %12zu\n", finding.function.c_str(),
                        finding.samples, finding.byWelch, finding.byMannWhitney,
                        comparison.points[finding.peak].welch.statistic, finding.peak);
}

json::Object toJson(const Comparison &comparison, const Finding &finding) {
  const double t = comparison.points[finding.peak].welch.statistic;
  return json::Object{{"function", finding.function},
                      {"positions", finding.samples},
                      {"welch", finding.byWelch},
                      {"mann_whitney", finding.byMannWhitney},
                      {"largest_t", std::isfinite(t) ? json::Value(t) : nullptr},
                      {"at", finding.peak}};
}

void writeTraces(llvm::raw_ostream &out, const Study &study) {
  NpyWriter<float> matrix(out, study.recording.traces.size(), longestTrace(study.recording));
  for (const Trace &trace : study.recording.traces)
    matrix.writeRow(trace.samples);
}

void writeRounds(llvm::raw_ostream &out, const Study &study) {
  std::vector<std::array<std::int64_t, 5>> rows;
  std::int64_t index = 0;
  for (const Trace &trace : study.recording.traces) {
    for (const auto &[stretch, label, path] : trace.rounds)
      rows.push_back({index, static_cast<std::int64_t>(stretch.begin),
                      static_cast<std::int64_t>(stretch.end), label.bit, label.value});
    ++index;
  }
  NpyWriter<std::int64_t> matrix(out, rows.size(), rows.front().size());
  for (const auto &row : rows)
    matrix.writeRow(row);
}

void writeTests(llvm::raw_ostream &out, const Study &study) {
  NpyWriter<double> matrix(out, study.comparison.points.size(), 6);
  for (const auto &[means, t, ranks] : study.comparison.points)
    matrix.writeRow(std::array{means[0], means[1], t.statistic, t.p, ranks.statistic, ranks.p});
}

void writeInputs(llvm::raw_ostream &out, const Study &study) {
  for (const Trace &trace : study.recording.traces)
    if (const auto &curve = study.settings.curve)
      out << toHex(trace.exponent) << ' ' << toText(curve->unpack(trace.base)) << '\n';
    else
      out << toHex(trace.base) << ' ' << toHex(trace.exponent) << ' '
          << toHex(study.recording.modulus) << '\n';
}

void writePicture(llvm::raw_ostream &out, const Study &study) {
  writePlot(out, titleOf(study), study.recording, study.comparison);
}

} // namespace

const char *nameOf(simulator::LeakageModel model) {
  return model == simulator::LeakageModel::HammingWeight ? "weight" : "distance";
}

void printReport(llvm::raw_ostream &out, const Study &study) {
  out << titleOf(study) << '\n';
  printLengths(out, study);
  printTests(out, study);
  if (study.experiment.exponent || study.experiment.traces == 1)
    out << "with one exponent, what depends only on a round's number can seem to depend on its "
           "bit\n";
}

json::Object toJson(const Study &study) {
  const Comparison &comparison = study.comparison;
  json::Object report{{"format_version", reportVersion},
                      {"schedule", study.schedule.name},
                      {"target", study.settings.target->name},
                      {"model", nameOf(study.experiment.model)},
                      {"noise", study.experiment.noise},
                      {"seed", study.experiment.seed},
                      {"alpha", study.alpha},
                      {"traces", study.experiment.traces},
                      {"samples", longestTrace(study.recording)},
                      {"loop_line", study.recording.loopLine},
                      {"lengths", wordsFor(comparison.lengths).key},
                      {"positions", comparison.points.size()},
                      {"welch", total(comparison, &Finding::byWelch)},
                      {"mann_whitney", total(comparison, &Finding::byMannWhitney)}};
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
  for (const auto &[function, stretch] : study.recording.alignment.parts)
    parts.push_back(
        json::Object{{"function", function}, {"begin", stretch.begin}, {"end", stretch.end}});
  report["parts"] = std::move(parts);
  return report;
}

std::vector<emit::File> makeFiles(const Study &study) {
  const std::pair<const char *, void (*)(llvm::raw_ostream &, const Study &)> writers[] = {
      {"traces.npy", writeTraces},
      {"rounds.npy", writeRounds},
      {"tests.npy", writeTests},
      {"inputs.txt", writeInputs},
      {"trace.svg", writePicture}};
  emit::Package package{study.settings};
  for (const auto &[name, write] : writers) {
    llvm::raw_string_ostream out(package.files.emplace_back(emit::File{name}).contents);
    out.SetBuffered();
    write(out, study);
    out.flush();
  }
  package.files.push_back(emit::makeManifest(
      study.schedule, package, json::Object{{"interface", nullptr}, {"trace", toJson(study)}}));
  return std::move(package.files);
}

} // namespace atomc::trace
