#include "trace/files.h"

#include "trace/npy.h"
#include "trace/page.h"
#include "trace/plot.h"
#include "trace/report.h"

namespace atomc::trace {
namespace {

void writeTraces(llvm::raw_ostream &out, const Study &study) {
  std::size_t longest = 0;
  for (const Trace &trace : study.traces)
    longest = std::max(longest, trace.samples.size());
  out.reserveExtraSpace((study.traces.size() * longest + 64) * sizeof(float));
  NpyWriter<float> matrix(out, study.traces.size(), longest);
  for (const Trace &trace : study.traces)
    matrix.writeRow(trace.samples);
}

void writeRounds(llvm::raw_ostream &out, const Study &study) {
  std::vector<std::array<std::int64_t, 5>> rows;
  std::int64_t index = 0;
  for (const Trace &trace : study.traces) {
    for (const auto &[stretch, label] : trace.rounds)
      rows.push_back({index, static_cast<std::int64_t>(stretch.begin),
                      static_cast<std::int64_t>(stretch.end), label.bit, label.value});
    ++index;
  }
  NpyWriter<std::int64_t> matrix(out, rows.size(), 5);
  for (const auto &row : rows)
    matrix.writeRow(row);
}

void writeTests(llvm::raw_ostream &out, const Study &study) {
  NpyWriter<double> matrix(out, study.comparison.points.size(), 6);
  for (const auto &[means, t, ranks] : study.comparison.points)
    matrix.writeRow(std::array{means[0], means[1], t.statistic, t.p, ranks.statistic, ranks.p});
}

void writeInputs(llvm::raw_ostream &out, const Study &study) {
  for (const std::string &line : study.inputs)
    out << line << '\n';
}

void writePicture(llvm::raw_ostream &out, const Study &study) {
  writePlot(out, titleOf(study), study.traces.front(), study.comparison);
}

} // namespace

std::vector<emit::File> makeFiles(const Study &study) {
  std::vector<emit::File> files;
  const auto add = [&](const char *name, void (*write)(llvm::raw_ostream &, const Study &)) {
    llvm::raw_string_ostream out(files.emplace_back(emit::File{name}).contents);
    out.SetBuffered();
    write(out, study);
    out.flush();
  };
  add("traces.npy", writeTraces);
  add("inputs.txt", writeInputs);
  add("report.html", writePage);
  if (study.hasRounds()) {
    add("rounds.npy", writeRounds);
    add("tests.npy", writeTests);
    add("trace.svg", writePicture);
  }
  return files;
}

} // namespace atomc::trace
