#include "trace/plot.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

#include <algorithm>
#include <cmath>

namespace atomc::trace {
namespace {

constexpr double pageWidth = 1280, left = 64, plotWidth = 1192;
constexpr double panelHeight = 110, captionHeight = 34, footHeight = 24;
constexpr std::size_t roundsPerRow = 8, mostRows = 4;
/// The width, in pixels, over which a curve is averaged.
constexpr double smoothing = 5;
/// A larger |t| is drawn at the edge.
constexpr double largestT = 100;

constexpr const char *style =
    "text{font:13px sans-serif;fill:#222}.title{font-size:17px;font-weight:bold}"
    ".axis{font-size:11px;fill:#666;text-anchor:end}.label{text-anchor:middle}"
    "path,polyline{fill:none;stroke-linejoin:round}.frame{fill:none;stroke:#bbb}"
    ".rule{stroke:#ccc}.power{stroke:#222}.zero{stroke:#0072b2}.one{stroke:#d55e00}"
    ".quiet{stroke:#999}.differs{stroke:#c00;stroke-width:1.5}";

struct Range {
  double low = 0;
  double high = 0;
};

/// The mean of the samples around each pixel, at `scale` pixels for a sample.
std::vector<double> smooth(std::span<const float> samples, double scale) {
  std::vector<double> means;
  const auto count = static_cast<double>(samples.size());
  for (unsigned x = 0; x < count * scale; ++x) {
    const auto from = static_cast<std::size_t>(std::max(0.0, (x - smoothing / 2) / scale));
    const auto to =
        static_cast<std::size_t>(std::min(count, std::ceil((x + smoothing / 2) / scale)));
    means.push_back(meanOf(samples.subspan(from, to - from)));
  }
  return means;
}

Range rangeOf(const std::vector<std::vector<double>> &curves) {
  Range range{curves[0][0], curves[0][0]};
  for (const auto &curve : curves)
    for (const double value : curve)
      range = {std::min(range.low, value), std::max(range.high, value)};
  return {std::floor(range.low), std::floor(range.high) + 1};
}

/// Panels, one below the other.
class Page {
public:
  void text(double x, double y, llvm::StringRef kind, llvm::StringRef words) {
    out_ << llvm::format(R"(<text x="%.1f" y="%.1f" class=")", x, y) << kind << "\">";
    llvm::printHTMLEscaped(words, out_);
    out_ << "</text>\n";
  }

  void caption(llvm::StringRef kind, llvm::StringRef words) {
    bottom_ += captionHeight;
    text(left, bottom_ - 10, kind, words);
  }

  void panel(Range range) {
    range_ = range;
    top_ = bottom_;
    bottom_ += panelHeight + footHeight;
    out_ << llvm::format(R"(<rect x="%.0f" y="%.0f" width="%.0f" height="%.0f" class="frame"/>)",
                         left, top_, plotWidth, panelHeight)
         << '\n';
    for (const double value : {range.low, range.high})
      text(left - 6, y(value) + 4, "axis", std::to_string(std::lround(value)));
  }

  void curve(llvm::StringRef kind, const std::vector<double> &values) {
    out_ << "<polyline class=\"" << kind << "\" points=\"";
    for (std::size_t x = 0; x < values.size(); ++x)
      out_ << llvm::format("%.0f,%.1f ", left + static_cast<double>(x), y(values[x]));
    out_ << "\"/>\n";
  }

  void stroke(llvm::StringRef kind, double x, double from, double to) {
    out_ << "<path class=\"" << kind
         << llvm::format(R"(" d="M%.1f %.1fV%.1f"/>)", left + x, y(from), y(to)) << '\n';
  }

  /// Rules off a piece of the panel, and names it below if there is room.
  void piece(double from, double to, llvm::StringRef name) {
    constexpr double letterWidth = 7;
    stroke("rule", from, range_.low, range_.high);
    if (to - from >= letterWidth * static_cast<double>(name.size()))
      text(left + (from + to) / 2, top_ + panelHeight + 15, "label", name);
  }

  void write(llvm::raw_ostream &out) const {
    out << llvm::format(R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %.0f %.0f" )"
                        R"(width="%.0f" height="%.0f">)",
                        pageWidth, bottom_ + 8, pageWidth, bottom_ + 8)
        << "\n<style>" << style << "</style>\n"
        << R"(<rect width="100%" height="100%" fill="#fff"/>)" << '\n'
        << body_ << "</svg>\n";
  }

private:
  double y(double value) const {
    const double share = (value - range_.low) / (range_.high - range_.low);
    return top_ + panelHeight * (1 - std::clamp(share, 0.0, 1.0));
  }

  std::string body_;
  llvm::raw_string_ostream out_{body_};
  double top_ = 0;
  double bottom_ = 0;
  Range range_;
};

std::string captionOf(const Label &label) {
  if (label.value == Label::none)
    return "no bit";
  return "bit " + std::to_string(label.bit) + ": " + std::to_string(label.value);
}

void drawTrace(Page &page, const Trace &trace) {
  const std::size_t shown = std::min(trace.rounds.size(), roundsPerRow * mostRows);
  std::vector<std::span<const Round>> rows;
  for (std::size_t first = 0; first < shown; first += roundsPerRow)
    rows.push_back(std::span(trace.rounds).subspan(first, std::min(roundsPerRow, shown - first)));
  const auto samplesOf = [&](std::span<const Round> row) {
    return trace.samplesOf({row.front().stretch.begin, row.back().stretch.end});
  };
  std::size_t longest = 0;
  for (const auto row : rows)
    longest = std::max(longest, samplesOf(row).size());
  const double scale = plotWidth / static_cast<double>(longest);
  std::vector<std::vector<double>> curves;
  curves.reserve(rows.size());
  for (const auto row : rows)
    curves.push_back(smooth(samplesOf(row), scale));

  page.caption("", "The first trace, smoothed: " + std::to_string(shown) + " of its " +
                       std::to_string(trace.rounds.size()) + " rounds, at " +
                       std::to_string(longest) +
                       " instructions a row. Under each round is the bit that it reads.");
  for (std::size_t i = 0; i < rows.size(); ++i) {
    page.panel(rangeOf(curves));
    const auto x = [&](std::size_t sample) {
      return static_cast<double>(sample - rows[i].front().stretch.begin) * scale;
    };
    for (const Round &round : rows[i])
      page.piece(x(round.stretch.begin), x(round.stretch.end), captionOf(round.label));
    page.curve("power", curves[i]);
  }
}

void drawParts(Page &page, const std::vector<Part> &parts, double scale) {
  for (const Part &part : parts)
    page.piece(static_cast<double>(part.stretch.begin) * scale,
               static_cast<double>(part.stretch.end) * scale, part.function);
}

void drawMeans(Page &page, const std::vector<Part> &parts, const Comparison &comparison,
               double scale) {
  std::vector<std::vector<double>> curves;
  for (unsigned label = 0; label < 2; ++label) {
    std::vector<float> means;
    means.reserve(comparison.points.size());
    for (const Point &point : comparison.points)
      means.push_back(static_cast<float>(point.means[label]));
    curves.push_back(smooth(means, scale));
  }
  page.caption(
      "", "The mean round, smoothed: zero bits in blue, one bits in orange. It shows the " +
              std::to_string(comparison.points.size()) + " instructions that every round has.");
  page.panel(rangeOf(curves));
  drawParts(page, parts, scale);
  page.curve("zero", curves[0]);
  page.curve("one", curves[1]);
}

void drawT(Page &page, const std::vector<Part> &parts, const Comparison &comparison, double scale) {
  // Averaging would hide a single peak, so each pixel shows its largest |t|.
  std::vector<TestResult> peaks(static_cast<std::size_t>(plotWidth));
  double largest = 5;
  for (std::size_t i = 0; i < comparison.points.size(); ++i) {
    const TestResult &result = comparison.points[i].welch;
    TestResult &peak = peaks[static_cast<std::size_t>((static_cast<double>(i) + 0.5) * scale)];
    if (std::abs(result.statistic) > std::abs(peak.statistic))
      peak = result;
    largest = std::max(largest, std::min(largestT, std::ceil(std::abs(result.statistic))));
  }
  page.caption("", "Welch's t for ones against zeros, in red where they differ.");
  page.panel({-largest, largest});
  drawParts(page, parts, scale);
  for (std::size_t x = 0; x < peaks.size(); ++x)
    if (peaks[x].statistic != 0)
      page.stroke(peaks[x].p < comparison.threshold ? "differs" : "quiet", static_cast<double>(x),
                  0, peaks[x].statistic);
}

} // namespace

void writePlot(llvm::raw_ostream &out, const std::string &title, const Trace &trace,
               const Comparison &comparison) {
  Page page;
  page.caption("title", title);
  drawTrace(page, trace);
  if (!comparison.points.empty()) {
    const double scale = plotWidth / static_cast<double>(comparison.points.size());
    drawMeans(page, comparison.parts, comparison, scale);
    drawT(page, comparison.parts, comparison, scale);
  }
  page.write(out);
}

} // namespace atomc::trace
