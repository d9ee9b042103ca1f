#pragma once

#include "analysis/queue_sizer.h"
#include "arithmetic/arithmetic.h"
#include "ir/residue_functions.h"
#include "lower/options.h"
#include "verify/verify.h"

#include <map>

namespace atomc::arithmetic {
struct Pairing;
}

namespace atomc::emit {

using request::Form;

/// Everything but the schedule that the generated code depends on: a request with all its defaults
/// and sizes, and what the driver has made of it.
struct Settings : request::Request {
  /// A wrapper's further parameters, and what it assumes that no curve has settled.
  std::vector<lower::Parameter> parameters;
  std::vector<std::string> assumed;
  /// That of the ring, or of the curve's field.
  arithmetic::Arithmetic arithmetic;
  /// If there is one, `modulus` and `modulusBits` are those of its field.
  std::shared_ptr<const arithmetic::Pairing> curve;
  /// What --functions adds to the interface.
  std::vector<const ir::ResidueFunction *> functions;
  /// Copies of the settings share it, and so what it has worked out. If it is null, each queue
  /// gets one slot.
  std::shared_ptr<analysis::QueueSizer> queueSizer = std::make_shared<analysis::QueueSizer>();
  /// The verdict on each claim of the schedule.
  std::map<ir::Property, verify::Verdict> verdicts;
  /// The parts of the machine code that are not proved. Nothing if no proof was tried.
  std::optional<std::vector<std::string>> testedOnly;
  /// As lower::Options::markedLoop.
  const ir::Stmt *markedLoop = nullptr;
  /// The schedules that -D put in place of those that a wrapper uses.
  std::map<std::string, std::shared_ptr<const SourceFile>> choices;

  /// With `fixedBase`: the base, reduced. A point is its bytes as one number.
  std::optional<mpz_class> builtInBase;
  /// Of each part of an operation. The operation's own `modulusBits` are what --bits gives, or 0.
  std::vector<Settings> parts;

  verify::Verdict verdictOn(ir::Property property) const;
  bool allProved() const;
  unsigned modulusBytes() const { return (modulusBits + 7) / 8; }
  /// A point is X and then Y, or X alone.
  unsigned baseBytes() const;
  unsigned resultBytes() const;
  unsigned exponentBytes() const { return (exponentBits + 7) / 8; }
  unsigned bytesOf(const lower::Parameter &parameter) const {
    return parameter.isElement ? baseBytes() : (parameter.bits + 7) / 8;
  }
  /// Those that are not built in.
  std::vector<lower::Parameter> passedParameters() const;
};

} // namespace atomc::emit
