#include "trace/page.h"

#include "support/number.h"
#include "support/version.h"
#include "trace/plot.h"
#include "trace/report.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>
#include <cmath>

namespace atomc::trace {
namespace {

constexpr const char *pageHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body{margin:0 auto;padding:1.5rem 1.25rem 4rem;max-width:70rem;color:#1d232a;background:#fff;
font:16px/1.5 system-ui,sans-serif}
h1{margin:0;font-size:1.7rem;overflow-wrap:anywhere}
h2{margin:2.4rem 0 .4rem;font-size:1.25rem}h3{margin:1.4rem 0 .3rem;font-size:1rem}
p{margin:.4rem 0;max-width:52rem}.note,th,figcaption,small{color:#56606b}
.summary{margin:1.2rem 0;padding:.8rem 1rem;max-width:none;font-size:1.1rem;border-left:5px solid}
.summary.leaks{background:#fdeeec;border-color:#b3261e}
.summary.clear{background:#ebf6ee;border-color:#1c6b36}
.summary.open{background:#fdf6e3;border-color:#8a6100}
.wide{overflow-x:auto}table{width:100%;border-collapse:collapse}
th,td{padding:.45rem .9rem .45rem 0;text-align:left;vertical-align:top;border-bottom:1px solid #dde1e6}
th{font-size:.85rem}th[scope=row]{font-size:1rem;color:inherit}th small{display:block;font-weight:400}
.results td{width:36%;min-width:13rem}.leads{font-size:.92rem;min-width:44rem;table-layout:fixed}
.leads td{overflow-wrap:anywhere}.leads code{display:block}
.leads th:nth-child(1){width:44%}.leads th:nth-child(3){width:21%}
code,pre{font:.85rem/1.5 ui-monospace,monospace}pre{padding:.8rem;background:#f5f6f8;overflow-x:auto}
b.leaks{color:#b3261e}b.clear{color:#1c6b36}b.open{color:#8a6100}
figure{margin:1rem 0}figcaption{font-size:.9rem}svg{display:block;width:100%;height:auto;min-width:44rem}
summary{margin:.5rem 0;cursor:pointer;color:#0b5cad}
.chart text{font-size:12px;fill:#56606b}.chart line{stroke:#1d232a;stroke-dasharray:4 4}
.chart .over{fill:#b3261e}.chart .under{fill:#9aa5b1}
</style>
)";

/// Whatever bytes it has, it stays text.
std::string escaped(const std::string &bytes) {
  std::string html;
  llvm::raw_string_ostream out(html);
  llvm::printHTMLEscaped(llvm::json::isUTF8(bytes) ? bytes : llvm::json::fixUTF8(bytes), out);
  return html;
}

const char *classOf(Verdict::Kind kind) {
  constexpr const char *classes[] = {"leaks", "clear", "open"};
  return classes[static_cast<unsigned>(kind)];
}

/// Bars from `low` to `high`, which are red above a dashed line.
struct BarChart {
  std::vector<double> values;
  double low = 0;
  double high = 1;
  double line = 0;
  /// At the bottom, at the line and at the top; and at the two ends.
  std::array<std::string, 3> levels;
  std::array<std::string, 2> ends;
  std::string caption;
};

class PageWriter {
public:
  PageWriter(llvm::raw_ostream &out, const Study &study) : out_(out), study_(study) {}

  void write() {
    const std::string title = escaped(study_.name) + " on " + study_.target;
    out_ << pageHead << "<title>Power analysis of " << title << "</title></head><body>\n<h1>Power "
         << "analysis of " << title << "</h1>\n<p class=\"note\">"
         << (study_.hasRounds() ? "<code>--protect " + study_.protection + "</code> · " : "");
    for (const auto &[name, bits] : study_.secrets)
      out_ << escaped(name) << " has " << bits << " bits · ";
    out_ << llvm::formatv("{0:N} instructions a trace · noise of {1} bits · seed {2} · atomc {3}",
                          study_.longestTrace, llvm::format("%g", study_.experiment.noise),
                          study_.experiment.seed, version())
         << "</p>\n";
    writeSummary();
    writeResults();
    writeLeads();
    writeBits();
    writeTTests();
    writeRounds();
    out_ << "<h2>What this shows</h2>\n<p>This is a simulation. A sample is a count of the bits "
            "that an instruction writes, plus noise. A real chip also leaks through its buses, its "
            "pipeline and its multiplier. A finding shows where to look on the chip, and the lack "
            "of one proves nothing about the chip or about other attacks.</p>\n</body></html>\n";
  }

private:
  void writeSummary() {
    const Score *best = nullptr;
    bool complete = true;
    for (const ByModel<Score> *scores : {&study_.scores.single, &study_.scores.pairs})
      for (const Score &score : *scores) {
        complete &= score.notRun.empty();
        if (score.beatsChance() && (!best || score.right > best->right))
          best = &score;
      }
    Verdict verdict{Verdict::Kind::NothingFound,
                    "Neither attack on one trace guesses the secret better than chance."};
    if (best)
      verdict = {Verdict::Kind::Leaks,
                 "From one trace, an attack gets " + percent(best->right) + " of the bits of " +
                     best->secret + " right, where guessing gets 50%. It gets all of them in " +
                     (best->wholeKeys > 0 ? percent(best->wholeKeys) : "none") + " of the traces."};
    else if (!complete)
      verdict = {Verdict::Kind::NotRun,
                 "Not every attack on one trace was run, so this is no pass."};
    // No more than the weights of its bytes give.
    const bool slight = best && complete && best->right - std::min(best->margin, 0.05) < 0.64;
    out_ << "<p class=\"summary " << (slight ? "open" : classOf(verdict.kind)) << "\">"
         << escaped(verdict.text)
         << (slight ? " For comparison, merely loading a key shows the weight of each piece, which "
                      "gives up to 57% for words of 32 bits and 64% for bytes."
                    : "")
         << "</p>\n";
    if (study_.correlation.broken())
      out_ << "<p class=\"summary leaks\">An attacker who knows the base can read the exponent. "
              "Only blinding prevents that.</p>\n";
  }

  void writeCell(const Verdict &verdict, const char *attributes = "") {
    constexpr const char *words[] = {"Leaks", "Nothing found", "Not run"};
    out_ << "<td" << attributes << "><b class=\"" << classOf(verdict.kind) << "\">"
         << words[static_cast<unsigned>(verdict.kind)] << "</b><br>" << escaped(verdict.text)
         << "</td>";
  }

  void writeResults() {
    const auto startRow = [&](const char *name, const std::string &note) {
      out_ << "<tr><th scope=\"row\">" << name << "<small>" << note << "</small></th>";
    };
    const auto writeRow = [&](const char *name, const std::string &note, const auto &verdictIn) {
      startRow(name, note);
      for (const Model model : models)
        writeCell(verdictIn(model));
      out_ << "</tr>\n";
    };
    out_
        << "<div class=\"wide\"><table class=\"results\"><tr><th>Attack</th><th>Hamming weight</th>"
           "<th>Hamming distance</th></tr>\n";
    writeRow("Single samples", "one trace, unknown base",
             [&](Model model) { return verdictOn(study_.scores.single[model]); });
    writeRow("Pairs of samples", "one trace, unknown base",
             [&](Model model) { return verdictOn(study_.scores.pairs[model]); });
    const TTests &tests = study_.tTests;
    writeRow("Fixed against random",
             "t-test, " + std::to_string(study_.experiment.traces) + " fixed traces",
             [&](Model model) { return verdictOn(tests, tests.varying[model]); });
    if (tests.fixedInput)
      writeRow("The same with a fixed input", "t-test, one known input for all traces",
               [&](Model model) { return verdictOn(tests, (*tests.fixedInput)[model]); });
    startRow("Correlation",
             std::string("known base, Hamming ") + modelNames[study_.experiment.model]);
    writeCell(verdictOn(study_.correlation), " colspan=\"2\"");
    out_ << "</tr></table></div>\n";
    if (tests.fixedInput)
      out_ << "<p class=\"note\">Set apart as inevitable: " << inevitableOf(tests) << ".</p>\n";
    if (study_.profiled)
      out_ << "<p class=\"note\">The attacks on one trace learnt from " << study_.profiled
           << " traces, and then guessed " << study_.fresh << " others.</p>\n";
    if (!study_.foundLoop.empty())
      out_ << "<p class=\"note\">The attacks on pairs and by correlation use "
           << escaped(study_.foundLoop) << ".</p>\n";
    if (study_.scores.fromLength)
      out_ << "<p class=\"note\">The traces differ in length. That alone gives "
           << percent(*study_.scores.fromLength)
           << " of the bits, and the attacks do not use it.</p>\n";
  }

  void writeLeadTable(llvm::ArrayRef<Lead> leads) {
    out_ << "<div class=\"wide\"><table class=\"leads\"><tr><th>Source line</th><th>In</th>"
            "<th>Follows</th><th>Strength</th></tr>\n";
    for (const Lead &lead : leads)
      out_ << "<tr><td><b title=\"" << escaped(lead.location.file) << "\">"
           << escaped(placeOf(lead)) << "</b><code>" << escaped(lead.location.text)
           << "</code></td><td><code>" << escaped(lead.location.function) << "</code><small>at "
           << toHex(lead.address)
           << (lead.instructions > 1 ? " and " + std::to_string(lead.instructions - 1) + " more"
                                     : "")
           << "</small></td><td>" << escaped(lead.subject) << "</td><td>" << strengthOf(lead)
           << "<br><small>" << modelNames[lead.model] << "</small></td></tr>\n";
    out_ << "</table></div>\n";
  }

  void writeLeads() {
    if (study_.leads.empty())
      return;
    constexpr std::size_t mostShown = 5;
    constexpr const char *headings[] = {"Single samples", "Pairs of samples",
                                        "Fixed against random", "The same with a fixed input",
                                        "Set apart as inevitable"};
    out_ << "<h2>Where it leaks</h2>\n<p class=\"note\">The strongest lines come first. SNR is the "
            "variance that the secret explains in a sample, or in all copies of it together, over "
            "the rest."
         << (study_.hasRounds()
                 ? " The <code>driver</code> is the compiled schedule, and the other "
                   "functions are the routines that it calls."
                 : "")
         << "</p>\n";
    for (llvm::ArrayRef rest(study_.leads); !rest.empty();) {
      const auto own =
          rest.take_while([&](const Lead &lead) { return lead.by == rest.front().by; });
      out_ << "<h3>" << headings[static_cast<unsigned>(own.front().by)] << "</h3>\n";
      const std::size_t shown = own.size() > mostShown + 1 ? mostShown : own.size();
      writeLeadTable(own.take_front(shown));
      if (own.size() > shown) {
        out_ << "<details><summary>" << own.size() - shown << " more lines</summary>\n";
        writeLeadTable(own.drop_front(shown));
        out_ << "</details>\n";
      }
      rest = rest.drop_front(own.size());
    }
  }

  void writeChart(const BarChart &chart) {
    constexpr double margin = 52, width = 1060, top = 8, height = 110;
    const auto y = [&](double value) {
      return top +
             height * (1 - std::clamp((value - chart.low) / (chart.high - chart.low), 0.0, 1.0));
    };
    const auto label = [&](double x, double at, const char *anchor, const std::string &words) {
      out_ << llvm::formatv(R"(<text x="{0}" y="{1}" style="text-anchor:{2}">{3}</text>)", x, at,
                            anchor, words);
    };
    out_
        << R"(<figure><figcaption>)" << chart.caption
        << R"(</figcaption><div class="wide"><svg class="chart" role="img" viewBox="0 0 1120 140">)";
    const double step = width / static_cast<double>(chart.values.size());
    for (const bool over : {false, true}) {
      out_ << "<path class=\"" << (over ? "over" : "under") << "\" d=\"";
      for (std::size_t i = 0; i < chart.values.size(); ++i)
        if (const double value = chart.values[i];
            value >= chart.low && (value > chart.line) == over)
          out_ << llvm::formatv("M{0:F1} {1:F0}V{2:F1}h{3:F1}V{1:F0}z",
                                margin + step * static_cast<double>(i), top + height, y(value),
                                step > 3 ? step - 1 : step + 0.1);
      out_ << "\"/>";
    }
    out_ << llvm::formatv(R"(<line x1="{0}" x2="{1}" y1="{2}" y2="{2}"/>)", margin, margin + width,
                          y(chart.line));
    constexpr double lineHeight = 12;
    if (y(chart.low) - y(chart.line) >= lineHeight)
      label(margin - 6, y(chart.low) + 4, "end", chart.levels[0]);
    label(margin - 6, y(chart.line) + 4, "end", chart.levels[1]);
    if (y(chart.line) - y(chart.high) >= lineHeight)
      label(margin - 6, y(chart.high) + 4, "end", chart.levels[2]);
    label(margin, top + height + 16, "start", chart.ends[0]);
    label(margin + width, top + height + 16, "end", chart.ends[1]);
    out_ << "</svg></div></figure>\n";
  }

  void writeBits() {
    const Score &score = *std::ranges::max_element(study_.scores.single, {}, &Score::right);
    if (!score.notRun.empty())
      return;
    out_ << "<h2>Which bits show</h2>\n";
    const double chance = std::min(0.99, 0.5 + 1.5 / std::sqrt(study_.fresh));
    writeChart({{score.byBit.rbegin(), score.byBit.rend()},
                0,
                1,
                chance,
                {"0%", llvm::formatv("{0:F0}%", 100 * chance), "100%"},
                {"bit " + std::to_string(score.byBit.size() - 1), "bit 0"},
                "How often the attack on single samples gets each bit of " + escaped(score.secret) +
                    " right. Chance seldom passes the dashed line."});
  }

  void writeTTests() {
    if (!study_.tTests.notRun.empty())
      return;
    constexpr double tallest = 100;
    out_ << "<h2>Fixed against random</h2>\n<p class=\"note\">Welch's |t| over the whole call. "
            "Only a "
            "position above the dashed line can differ. A t-test alone passes code that pairs of "
            "samples break.</p>\n";
    for (const Model model : models) {
      const TTest &test = study_.tTests.varying[model];
      const double high =
          std::ceil(std::max(1.3 * test.threshold, std::min(test.largest, tallest)));
      writeChart({test.peaks,
                  0,
                  high,
                  test.threshold,
                  {"0", llvm::formatv("{0:F1}", test.threshold), llvm::formatv("{0:F0}", high)},
                  {"first instruction", llvm::formatv("instruction {0:N}", test.positions)},
                  std::string("Hamming ") + modelNames[model]});
    }
  }

  void writeRounds() {
    if (!study_.hasRounds())
      return;
    std::string table;
    llvm::raw_string_ostream tableOut(table);
    printRounds(tableOut, study_);
    out_ << "<h2>Rounds of zeros against rounds of ones</h2>\n<pre>" << escaped(table)
         << "</pre>\n<div class=\"wide\">";
    writePlot(out_, titleOf(study_), study_.traces.front(), study_.comparison);
    out_ << "</div>\n";
  }

  llvm::raw_ostream &out_;
  const Study &study_;
};

} // namespace

void writePage(llvm::raw_ostream &out, const Study &study) {
  PageWriter(out, study).write();
}

} // namespace atomc::trace
