#pragma once

#include "analysis/queue_sizer.h"
#include "arithmetic/arithmetic.h"
#include "lower/options.h"
#include "verify/verify.h"

#include <map>

namespace atomc::arithmetic {
struct Pairing;
}

namespace atomc::emit {

/// How the driver is delivered. The runtime always comes as sources.
enum class Form { C, Assembly, Llvm, Object };

const char *nameOf(Form form);
const char *nameOf(lower::Memory memory);
const char *nameOf(target::Optimize optimize);

/// Everything but the schedule that the generated code depends on.
struct Settings {
  const target::Target *target = nullptr;
  Form form = Form::C;
  /// The name of the C function.
  std::string name;
  unsigned modulusBits = 0;
  unsigned exponentBits = 1;
  /// A wrapper's further parameters, and what it assumes that no curve has settled.
  std::vector<lower::Parameter> parameters;
  std::vector<std::string> assumed;
  /// An odd, public modulus to build in.
  std::optional<mpz_class> modulus;
  /// That of the ring, or of the curve's field.
  arithmetic::Arithmetic arithmetic;
  /// If there is one, `modulus` and `modulusBits` are those of its field.
  std::shared_ptr<const arithmetic::Pairing> curve;
  lower::Memory memory = lower::Memory::Masked;
  target::Optimize optimize = target::Optimize::Speed;
  /// 2 lets the caller lend a thread.
  unsigned lanes = 1;
  /// What --functions adds to the interface.
  std::vector<const lower::ResidueFunction *> functions;
  std::optional<std::uint64_t> maxStackBytes;
  /// Copies of the settings share it, and so what it has worked out. If it is null, each queue
  /// gets one slot.
  std::shared_ptr<analysis::QueueSizer> queueSizer = std::make_shared<analysis::QueueSizer>();
  /// The verdict on each claim of the schedule.
  std::map<ir::Property, verify::Verdict> verdicts;
  /// As lower::Options::markedLoop.
  const ir::Stmt *markedLoop = nullptr;

  // Only for the record.
  bool allowUnproved = false;
  bool padded = false;
  std::map<std::string, mpz_class> definitions;
  /// The schedules that -D put in place of those that a wrapper uses.
  std::map<std::string, std::shared_ptr<const SourceFile>> choices;

  verify::Verdict verdictOn(ir::Property property) const;
  bool allProved() const;
  unsigned modulusBytes() const { return (modulusBits + 7) / 8; }
  /// Of the base and of the result. A point is X and then Y.
  unsigned baseBytes() const { return (curve ? 2 : 1) * modulusBytes(); }
  unsigned exponentBytes() const { return (exponentBits + 7) / 8; }
  unsigned bytesOf(const lower::Parameter &parameter) const {
    return parameter.isElement ? baseBytes() : (parameter.bits + 7) / 8;
  }
  /// Those that are not built in.
  std::vector<lower::Parameter> passedParameters() const;
};

/// Assembly for a microcontroller, since that is audited; else C.
Form defaultForm(const target::Target &target);

} // namespace atomc::emit
