#include "trace/detectors.h"

#include <llvm/ADT/DenseMap.h>

#include <algorithm>
#include <cmath>
#include <optional>

namespace atomc::trace {
namespace {

/// Of one detector. Each further one adds less than the one before.
constexpr std::size_t mostTerms = 64;
/// No estimate is taken to be exact, even with no noise.
constexpr double leastVariance = 1e-3;
/// Chance makes a term certain in about one of e to this power of all profiles.
constexpr double logCertainty = 7;

template <std::size_t length>
std::int32_t dotOfBlock(const std::int16_t *left, const std::int16_t *right) {
  // Compilers make vector code of a loop whose length they know.
  std::int32_t sum = 0;
  for (std::size_t i = 0; i < length; ++i)
    sum += left[i] * right[i];
  return sum;
}

/// The variance of a probe's noise, in units of the probe's own variance.
double noiseOf(const Probe &probe, double noise) {
  return noise * noise / static_cast<double>(probe.positions.size()) /
         (probe.deviation * probe.deviation);
}

/// A term of two standardised values, whose noises have these variances. Its mean does not depend
/// on the noise.
double termOf(Term::Form form, double x, double y, double xNoise, double yNoise, bool same) {
  if (form == Term::Form::Single)
    return x;
  // An operand such as 1 lies far out, and its products would outweigh all others.
  const auto clip = [](double value, double noise) {
    const double bound = 3 + 3 * noise;
    return std::clamp(value, -bound, bound);
  };
  x = clip(x, xNoise);
  y = clip(y, yNoise);
  if (form == Term::Form::Product)
    return x * y - (same ? xNoise : 0);
  const double both = form == Term::Form::Sum ? x + y : x - y;
  return both * both - xNoise - yNoise;
}

/// Judges terms against every hypothesis, and keeps the best for each.
class Learner {
public:
  Learner(const Columns &columns, const std::vector<Hypothesis> &hypotheses, double noise,
          double candidates)
      : columns_(columns), hypotheses_(hypotheses), noise_(noise), rows_(columns.rows),
        series_(paddedLength(rows_)), covariances_(hypotheses.size()), terms_(hypotheses.size()) {
    for (const Hypothesis &hypothesis : hypotheses) {
      spreads_.emplace_back(hypothesis.values, rows_);
      surprises_.emplace_back(hypothesis.surprise, rows_);
    }
    // Chance reaches a likelihood ratio of about 2 ln(tests) in one of that many tests.
    const double tests = std::max(2.0, candidates * static_cast<double>(hypotheses.size()));
    logTests_ = std::log(tests);
    const double freedom = std::max(1.0, static_cast<double>(rows_) - 2);
    significant_ = 1 - std::exp(-2 * logTests_ / freedom);
    certain_ = 1 - std::exp(-2 * (logTests_ + logCertainty) / freedom);
  }

  /// Gives the largest share of the term's variance that any hypothesis explains.
  double judge(Term term) {
    const double noise = fill(term);
    const Spread own(series_, rows_);
    if (own.variance <= 0)
      return 0;
    const auto explained = [&](std::size_t h) {
      return covariances_[h] * covariances_[h] / spreads_[h].variance;
    };
    double most = 0;
    for (std::size_t h = 0; h < hypotheses_.size(); ++h) {
      covariances_[h] = hypotheses_[h].classes
                            ? 0
                            : spreads_[h].with(hypotheses_[h].values, series_, own.mean, rows_);
      most = std::max(most, explained(h));
    }
    if (most < significant_ * own.variance / 2 || tryTemplates(term, own, most, noise))
      return most / own.variance;
    // A term serves the hypotheses that explain it about as well as any does.
    const double least = std::max(0.6 * most, significant_ * own.variance);
    for (std::size_t h = 0; most >= least && h < hypotheses_.size(); ++h) {
      if (explained(h) < least || !isSurprising(h, own))
        continue;
      const double rest = std::max(own.variance - explained(h), 0.0) + noise + leastVariance;
      term.weight = static_cast<float>(covariances_[h] / spreads_[h].variance / rest);
      term.signalToNoise = static_cast<float>(explained(h) / rest);
      term.certain = explained(h) >= certain_ * own.variance;
      keep(h, term);
    }
    return most / own.variance;
  }

  Detectors finish() {
    Detectors detectors{.noise = noise_};
    llvm::DenseMap<unsigned, unsigned> numbers;
    for (std::size_t h = 0; h < hypotheses_.size(); ++h) {
      trim(terms_[h]);
      if (terms_[h].empty())
        continue;
      if (hypotheses_[h].classes == 0)
        detectors.list.push_back(calibrate(h));
      else
        for (const Term &term : terms_[h])
          detectors.list.push_back(templateOf(h, term));
    }
    for (Detector &detector : detectors.list) {
      for (Term &term : detector.terms)
        for (Operand *operand : {&term.first, &term.second}) {
          const auto [entry, isNew] = numbers.try_emplace(operand->probe, numbers.size());
          if (isNew)
            detectors.probes.push_back(columns_.probes[operand->probe]);
          operand->probe = entry->second;
        }
    }
    return detectors;
  }

private:
  static void trim(std::vector<Term> &terms) {
    std::ranges::sort(terms, std::greater(), &Term::signalToNoise);
    terms.resize(std::min(terms.size(), mostTerms));
  }

  /// The mean of the series in each class, and the variance that is left around those.
  std::pair<std::vector<float>, double> fitClasses(std::size_t h, const Series &series,
                                                   const Spread &own) const {
    const Hypothesis &hypothesis = hypotheses_[h];
    std::vector<std::int64_t> sums(hypothesis.classes);
    std::vector<unsigned> counts(hypothesis.classes);
    for (std::size_t row = 0; row < rows_; ++row) {
      sums[hypothesis.values[row]] += series[row];
      ++counts[hypothesis.values[row]];
    }
    std::vector<float> means;
    double rest = own.variance;
    for (unsigned value = 0; value < hypothesis.classes; ++value) {
      const double mean =
          counts[value] ? static_cast<double>(sums[value]) / counts[value] : own.mean;
      means.push_back(static_cast<float>(mean));
      rest -= (mean - own.mean) * (mean - own.mean) * counts[value] / static_cast<double>(rows_);
    }
    return {std::move(means), std::max(rest, 0.0)};
  }

  /// How far the likelihood ratio of a fit of classes passes what chance reaches.
  double gainOf(double classes, double before, double after) const {
    return (static_cast<double>(rows_) - classes) *
               std::log((before + leastVariance) / (after + leastVariance)) -
           classes - 2 * std::sqrt(classes * logTests_) - logTests_;
  }

  /// Whether the classes explain anything that the round's number does not. The first round has no
  /// round before it, and so makes a class of its own.
  bool classesSurprise(std::size_t h) const {
    const Hypothesis &hypothesis = hypotheses_[h];
    if (hypothesis.numbers.empty())
      return true;
    const Series surprise = surpriseOf(series_, hypothesis.numbers, 8);
    const Spread own(surprise, rows_);
    return gainOf(hypothesis.classes, own.variance, fitClasses(h, surprise, own).second) > 0;
  }

  /// Gives the term to a hypothesis of classes, if that explains more than the best line does, by
  /// more than its many means would by chance.
  bool tryTemplates(Term term, const Spread &own, double explainedByLine, double noise) {
    // Templates take their terms to be independent, and products that share a sample are not.
    if (term.form != Term::Form::Single)
      return false;
    std::optional<std::size_t> best;
    double bestGain = 0;
    for (std::size_t h = 0; h < hypotheses_.size(); ++h) {
      const double classes = hypotheses_[h].classes;
      if (classes == 0 || 3 * classes > static_cast<double>(rows_))
        continue;
      const double rest = fitClasses(h, series_, own).second;
      const double gain = gainOf(classes, own.variance - explainedByLine, rest);
      if (gain > bestGain && classesSurprise(h)) {
        best = h;
        bestGain = gain;
        term.signalToNoise =
            static_cast<float>((own.variance - rest) / (rest + noise + leastVariance));
        term.certain = gainOf(classes, own.variance, rest) > logTests_ + 2 * logCertainty;
      }
    }
    if (best)
      keep(*best, term);
    return best.has_value();
  }

  Detector templateOf(std::size_t h, Term term) {
    const double noise = fill(term);
    const Spread own(series_, rows_);
    auto [means, rest] = fitClasses(h, series_, own);
    term.weight = static_cast<float>(scaleOf(term));
    // The means were fitted to these rows, and miss others by more.
    const double share = hypotheses_[h].classes / static_cast<double>(rows_);
    return {.hypothesis = h,
            .terms = {term},
            .offset = -own.mean,
            .error = rest * (1 + share) / (1 - share) + noise + leastVariance,
            .mean = own.mean,
            .variance = own.variance - rest,
            .means = std::move(means)};
  }

  void keep(std::size_t h, const Term &term) {
    terms_[h].push_back(term);
    if (terms_[h].size() == 2 * mostTerms)
      trim(terms_[h]);
  }

  /// A sample that follows a public counter must not pass for one that follows a secret cursor.
  bool isSurprising(std::size_t h, const Spread &own) const {
    if (hypotheses_[h].surprise.empty())
      return true;
    const double covariance = surprises_[h].with(hypotheses_[h].surprise, series_, own.mean, rows_);
    return covariance * covariance >= significant_ * own.variance * surprises_[h].variance;
  }

  /// The series is the term times this, plus a constant.
  double scaleOf(const Term &term) const {
    return term.form == Term::Form::Single ? columns_.probes[term.first.probe].deviation : 16;
  }

  /// Puts the term's values in `series_`. Gives the variance that noise adds to them.
  double fill(const Term &term) {
    const Probe &first = columns_.probes[term.first.probe];
    const Probe &second = columns_.probes[term.second.probe];
    const std::uint8_t *x = columns_.column(term.first.probe);
    const std::uint8_t *y = columns_.column(term.second.probe);
    const double s = noiseOf(first, noise_);
    const double t = noiseOf(second, noise_);
    const double scale = scaleOf(term);
    if (term.form == Term::Form::Single) {
      std::copy_n(x, rows_, series_.begin());
      return s * scale * scale;
    }
    double total = 0;
    for (std::size_t row = 0; row < rows_; ++row) {
      const float u = x[row - (term.first.earlier && row)];
      const float v = y[row - (term.second.earlier && row)];
      const double value = termOf(term.form, (u - first.mean) / first.deviation,
                                  (v - second.mean) / second.deviation, 0, 0, false);
      series_[row] = static_cast<std::int16_t>(scale * value);
      total += value;
    }
    const double mean = total / static_cast<double>(rows_);
    if (term.form != Term::Form::Product)
      return (4 * mean * (s + t) + 2 * (s + t) * (s + t)) * scale * scale;
    return (term.first == term.second ? 2 : 1) * (s + t + s * t) * scale * scale;
  }

  /// The weights take the terms to be independent. Their sum shows how far they are.
  Detector calibrate(std::size_t h) {
    Detector detector{h, std::move(terms_[h])};
    detector.mean = spreads_[h].mean;
    detector.variance = spreads_[h].variance;
    std::vector<double> sums(rows_);
    double noise = 0;
    for (Term &term : detector.terms) {
      noise += fill(term) * term.weight * term.weight;
      const double centre =
          term.form == Term::Form::Single ? columns_.probes[term.first.probe].mean : 0;
      for (std::size_t row = 0; row < rows_; ++row)
        sums[row] += term.weight * (series_[row] - centre);
      term.weight *= static_cast<float>(scaleOf(term));
    }
    const auto count = static_cast<double>(rows_);
    const double mean = std::accumulate(sums.begin(), sums.end(), 0.0) / count;
    double covariance = 0;
    double variance = 0;
    for (std::size_t row = 0; row < rows_; ++row) {
      covariance += (sums[row] - mean) * (hypotheses_[h].values[row] - detector.mean) / count;
      variance += (sums[row] - mean) * (sums[row] - mean) / count;
    }
    detector.slope = covariance / detector.variance;
    detector.offset = mean - detector.slope * detector.mean;
    detector.error = std::max(leastVariance, (variance - detector.slope * covariance + noise) /
                                                 (detector.slope * detector.slope));
    return detector;
  }

  const Columns &columns_;
  const std::vector<Hypothesis> &hypotheses_;
  double noise_;
  std::size_t rows_;
  double logTests_ = 0;
  /// The least share of a term's variance that is no chance.
  double significant_ = 0;
  double certain_ = 0;
  std::vector<Spread> spreads_;
  std::vector<Spread> surprises_;
  Series series_;
  std::vector<double> covariances_;
  std::vector<std::vector<Term>> terms_;
};

} // namespace

std::size_t paddedLength(std::size_t rows) {
  return (rows + seriesBlock - 1) / seriesBlock * seriesBlock;
}

Series surpriseOf(const Series &values, const std::vector<unsigned> &numbers, double scale) {
  std::vector<std::pair<double, double>> sums(*std::ranges::max_element(numbers) + 1);
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    sums[numbers[row]].first += values[row];
    ++sums[numbers[row]].second;
  }
  Series surprise(values.size());
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const auto &[sum, count] = sums[numbers[row]];
    surprise[row] = static_cast<std::int16_t>(std::lround(scale * (values[row] - sum / count)));
  }
  return surprise;
}

/// Each product is below 2^24, so a block's sum fits.
std::int64_t dot(const std::int16_t *left, const std::int16_t *right, std::size_t padded) {
  constexpr std::size_t longBlock = 4 * seriesBlock;
  std::int64_t sum = 0;
  std::size_t at = 0;
  for (; at + longBlock <= padded; at += longBlock)
    sum += dotOfBlock<longBlock>(left + at, right + at);
  for (; at < padded; at += seriesBlock)
    sum += dotOfBlock<seriesBlock>(left + at, right + at);
  return sum;
}

double Detector::evidence(double estimate, int value) const {
  const auto index = static_cast<std::size_t>(value);
  const double expected = means.empty() ? value : index < means.size() ? means[index] : mean;
  // Errors are not quite Gaussian, so no detector may overrule all others.
  constexpr double largestLoss = 20;
  const auto loss = [&](double distance, double spread) {
    return std::min(largestLoss, distance * distance / (2 * spread)) + std::log(spread) / 2;
  };
  return loss(estimate - mean, error + variance) - loss(estimate - expected, error);
}

bool Detector::looksBack() const {
  return std::ranges::any_of(
      terms, [](const Term &term) { return term.first.earlier || term.second.earlier; });
}

std::vector<double> Detectors::estimate(std::span<const float> row,
                                        std::span<const float> earlier) const {
  const auto read = [&](const Operand &operand) {
    const Probe &probe = probes[operand.probe];
    double sum = 0;
    for (const std::uint32_t position : probe.positions)
      sum += (operand.earlier ? earlier : row)[position];
    return (sum / static_cast<double>(probe.positions.size()) - probe.mean) / probe.deviation;
  };
  std::vector<double> estimates;
  estimates.reserve(list.size());
  for (const Detector &detector : list) {
    double sum = 0;
    for (const Term &term : detector.terms)
      sum += term.weight * termOf(term.form, read(term.first), read(term.second),
                                  noiseOf(probes[term.first.probe], noise),
                                  noiseOf(probes[term.second.probe], noise),
                                  term.first == term.second);
    estimates.push_back((sum - detector.offset) / detector.slope);
  }
  return estimates;
}

Detectors learnSingles(const Columns &columns, const std::vector<Hypothesis> &hypotheses,
                       double noise) {
  Learner learner(columns, hypotheses, noise, static_cast<double>(columns.probes.size()));
  for (unsigned probe = 0; probe < columns.probes.size(); ++probe)
    learner.judge({.first = {probe}, .second = {probe}});
  return learner.finish();
}

Detectors learnPairs(const Columns &columns, const std::vector<Pair> &pairs,
                     const std::vector<Hypothesis> &hypotheses, double noise) {
  const auto count = static_cast<double>(columns.probes.size());
  Learner learner(columns, hypotheses, noise, count * count);
  for (const auto &[first, second] : pairs) {
    learner.judge({Term::Form::Product, first, second});
    if (first != second)
      for (const Term::Form form : {Term::Form::Difference, Term::Form::Sum})
        learner.judge({form, first, second});
  }
  return learner.finish();
}

std::vector<double> meritsOf(const Columns &columns, const std::vector<Hypothesis> &hypotheses) {
  Learner learner(columns, hypotheses, 0, static_cast<double>(columns.probes.size()));
  std::vector<double> merits;
  merits.reserve(columns.probes.size());
  for (unsigned probe = 0; probe < columns.probes.size(); ++probe)
    merits.push_back(learner.judge({.first = {probe}, .second = {probe}}));
  return merits;
}

} // namespace atomc::trace
