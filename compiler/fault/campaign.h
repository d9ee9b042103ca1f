#pragma once

#include "fault/dummies.h"
#include "fault/judge.h"

namespace atomc::fault {

struct Plan {
  Model model = Model::Skip;
  std::uint64_t seed = 0;
  /// At most so many faults. By default all, unless they would take more than some minutes.
  std::optional<std::uint64_t> sample;
  /// Only the fault in the instruction of this number.
  std::optional<std::uint64_t> replay;
  ProgressHandler onProgress;
};

/// One fault, and what came of it.
struct Trial {
  std::uint32_t number = 0;
  std::uint32_t address = 0;
  std::string instruction;
  /// Empty for a skip.
  std::string flipped;
  trace::Location location;
  Ending ending;
  Verdict verdict;
};

/// The faults of one function and one line that release results of one harm.
struct Release {
  std::uint64_t faults = 0;
  Trial first;
};

struct Campaign {
  /// Whether a result or a dummy gives a secret away, or a point leaves the curve.
  bool findsHarm() const;

  Plan plan;
  Ending right;
  std::uint64_t instructions = 0;
  /// The faults that the model has, and those that were tried.
  std::uint64_t possible = 0;
  std::uint64_t tried = 0;
  /// The same for instructions, each counted once for each chain of calls that reaches it.
  std::uint64_t places = 0;
  std::uint64_t placesTried = 0;
  std::array<std::uint64_t, outcomeCount> outcomes{};
  /// Of the crashes.
  std::uint64_t hangs = 0;
  bool seeksFactors = false;
  bool seeksPoints = false;
  /// The harmful first, and then the most frequent.
  std::vector<Release> releases;
  DummySearch dummies;
  std::optional<Trial> replayed;
};

/// The same subject and plan give the same campaign, on any number of cores. Throws Error.
Campaign conduct(const Subject &subject, const Plan &plan);

/// Runs on from a fault in the instruction of that number. A worker takes them in rising order.
Ending follow(const Bench &bench, const Survey &survey, Worker &worker, std::uint64_t number);

} // namespace atomc::fault
