#pragma once

#include "trace/comparison.h"
#include "trace/correlation.h"
#include "trace/experiment.h"
#include "trace/single_trace.h"
#include "trace/t_tests.h"

namespace atomc::trace {

/// A line of source at which an attack or a test finds something.
struct Lead {
  /// The last is what the t-tests set apart.
  enum class By { Single, Pairs, TTest, FixedInputTTest, Inevitable };

  By by = By::Single;
  Location location;
  /// The strongest of its leaks: the model, the instruction, and the rest as in Leak.
  Model model = Weight;
  std::uint32_t address = 0;
  double strength = 0;
  std::string subject;
  std::size_t instructions = 0;
};

/// An experiment, and all that it has shown.
struct Study {
  Experiment experiment;
  std::string name;
  std::string target;
  /// For a schedule: its level of protection, and the line of the loop.
  std::string protection;
  unsigned loopLine = 0;
  bool isOperation = false;
  /// For a function: as in Device.
  std::string foundLoop;
  std::vector<Secret> secrets;

  /// The first traces, and their inputs. There is at least one.
  std::vector<Trace> traces;
  std::vector<std::string> inputs;
  std::size_t longestTrace = 0;
  Comparison comparison;

  std::size_t profiled = 0;
  std::size_t fresh = 0;
  SingleTraceAttacks::Results scores;
  TTests tTests;
  Correlation correlation;
  /// By attack, and then the strongest first.
  std::vector<Lead> leads;

  bool hasRounds() const { return loopLine != 0; }
};

/// Records the traces and runs the attacks, in memory that does not grow with the number of traces.
/// It shows its progress on a terminal. Throws Error.
Study conduct(Device &device, const Experiment &experiment);

} // namespace atomc::trace
