#pragma once

#include "analysis/cost.h"

#include <functional>
#include <set>

namespace atomc::transform {

struct AtomizeOptions {
  /// Of the new schedule.
  std::string name;
  analysis::Weights weights;
  /// Beyond what the source claims to resist.
  std::set<ir::Property> resists;
  double timeoutSeconds = 60;
  /// Hears a line for each stage of the search.
  std::function<void(const std::string &)> progress = [](const std::string &) {};
};

/// An atomic schedule, all of whose claims the verifier has proved.
struct Atomized {
  std::string text;
  /// What the text reads as.
  ir::Schedule schedule;
  /// Such as `add, sqr || sqr`.
  std::string pattern;
  /// For a bit, as the search rated it.
  double cost = 0;
  unsigned rows = 0;
  unsigned patternsSearched = 0;
  /// Why a pattern of the search may be cheaper or need fewer registers. Empty if none is or does.
  std::string shortfall;
};

/// Throws Error, with the status Failed if the source is wrong, and Unknown if no atomic form of it
/// is found and proved.
Atomized atomize(const ir::Schedule &source, const AtomizeOptions &options);

} // namespace atomc::transform
