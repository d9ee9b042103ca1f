#include "automaton/split.h"

#include <cassert>

namespace atomc::automaton {

Affine Split::at(const Affine &length) const {
  assert(content(length) % period() == 0);
  return step * divideDown(length, period()) +
         starts[static_cast<std::int64_t>(mod(length.constant, period()))];
}

long Split::at(unsigned k) const {
  return static_cast<std::int64_t>(at(Affine(Whole(k))).constant);
}

std::optional<Split> fitSplit(const std::map<unsigned, long> &values) {
  for (unsigned period = 1; period <= maxSplitPeriod; ++period) {
    Split split{std::vector<Whole>(period)};
    for (const auto &[k, value] : values)
      if (const auto next = values.find(k + period); next != values.end())
        split.step = next->second - value;
    for (const auto &[k, value] : values)
      split.starts[k % period] = value - split.step * Whole(k / period);
    if (std::ranges::all_of(
            values, [&](const auto &entry) { return split.at(entry.first) == entry.second; }))
      return split;
  }
  return std::nullopt;
}

} // namespace atomc::automaton
