#include "arithmetic/growth.h"

#include <algorithm>
#include <stdexcept>

namespace atomc::arithmetic {
namespace {

struct Magnitude {
  unsigned size = 1;
  /// The lazy sum that it comes from.
  std::optional<std::size_t> source;

  bool operator<(const Magnitude &other) const { return size < other.size; }
};

/// Follows the magnitudes along every path, for one choice of lazy sums.
class GrowthAnalysis {
public:
  GrowthAnalysis(const std::vector<GrowthStep> &steps, unsigned cells, const Headroom &headroom,
                 const std::vector<bool> &lazy)
      : steps_(steps), headroom_(headroom), lazy_(lazy), cells_(cells) {}

  /// A lazy sum that makes some operand too large, if there is one.
  std::optional<std::size_t> findCulprit() {
    for (bool changed = true; changed;) {
      changed = false;
      State state(cells_);
      for (std::size_t at = 0; at < steps_.size(); ++at) {
        if (const auto arriving = atJumps_.find(at); arriving != atJumps_.end())
          join(state, arriving->second);
        const GrowthStep &step = steps_[at];
        if (step.kind == GrowthStep::Kind::Jump) {
          changed |= join(atJumps_[step.jump], state) && step.jump <= at;
          if (step.certain)
            state.assign(cells_, {});
        } else if (const std::optional<std::size_t> culprit = perform(at, state)) {
          return culprit;
        }
      }
    }
    return std::nullopt;
  }

private:
  using State = std::vector<Magnitude>;

  /// Returns whether anything grew.
  static bool join(State &into, const State &other) {
    into.resize(other.size());
    bool grew = false;
    for (std::size_t cell = 0; cell < other.size(); ++cell)
      if (into[cell] < other[cell]) {
        into[cell] = other[cell];
        grew = true;
      }
    return grew;
  }

  std::optional<std::size_t> perform(std::size_t at, State &state) const {
    const GrowthStep &step = steps_[at];
    Magnitude largest;
    unsigned sum = 0;
    unsigned product = 1;
    for (const GrowthStep::Cells &cells : step.operands) {
      Magnitude operand;
      for (const unsigned cell : cells)
        operand = std::max(operand, state[cell]);
      largest = std::max(largest, operand);
      sum += operand.size;
      product *= operand.size;
    }

    Magnitude result;
    bool fits = true;
    if (step.kind == GrowthStep::Kind::Sum) {
      // Even a sum that is reduced is first formed, and then multiplied by one.
      fits = sum <= headroom_.plain;
      if (lazy_[at])
        result = {sum, at};
    } else if (step.kind == GrowthStep::Kind::Move) {
      result = largest;
    } else if (step.kind == GrowthStep::Kind::Other) {
      fits = largest.size <= step.limit;
      result = {step.limit};
    } else {
      fits =
          product <= (step.kind == GrowthStep::Kind::Product ? headroom_.plain : headroom_.masked);
    }
    if (!fits && !largest.source)
      throw std::logic_error("the arithmetic has no room for reduced operands");
    if (!fits)
      return largest.source;
    for (const unsigned cell : step.results)
      state[cell] = step.certain ? result : std::max(state[cell], result);
    return std::nullopt;
  }

  const std::vector<GrowthStep> &steps_;
  const Headroom &headroom_;
  const std::vector<bool> &lazy_;
  unsigned cells_;
  std::map<std::size_t, State> atJumps_;
};

} // namespace

std::vector<bool> findLazySums(const std::vector<GrowthStep> &steps, unsigned cells,
                               const Headroom &headroom) {
  std::vector<bool> lazy(steps.size());
  if (headroom.plain == 0)
    return lazy;
  for (std::size_t at = 0; at < steps.size(); ++at)
    lazy[at] = steps[at].kind == GrowthStep::Kind::Sum;
  while (const auto culprit = GrowthAnalysis(steps, cells, headroom, lazy).findCulprit())
    lazy[*culprit] = false;
  return lazy;
}

unsigned storedMagnitude(const Headroom &headroom) {
  unsigned magnitude = 1;
  while (4 * (magnitude + 1) * (magnitude + 1) <= headroom.plain)
    ++magnitude;
  return magnitude;
}

} // namespace atomc::arithmetic
