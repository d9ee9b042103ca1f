#pragma once

#include "check/flow/domain.h"
#include "targets/isa/avr/semantics/description.h"
#include "targets/isa/thumb/semantics/description.h"

#include <memory>
#include <optional>
#include <random>
#include <span>

namespace atomc::audit::testing {

namespace avr = machine::avr;
namespace thumb = machine::thumb;

using Random = std::mt19937;

constexpr unsigned windowBytes = 384;

/// The registers as the audit numbers them, and after them the bytes of a window of RAM.
using Concrete = std::vector<std::uint32_t>;

/// One instruction, or an IT block.
struct Stretch {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  unsigned count = 0;
};

struct Outcome {
  Concrete state;
  std::uint32_t pc = 0;
  /// Zero where the simulator does not count them exactly.
  std::uint64_t cycles = 0;
};

/// A simulator, against which an instruction table is tested.
class Reference {
public:
  virtual ~Reference() = default;

  virtual std::uint32_t windowAddress() const = 0;
  /// Whether the simulator has this register.
  virtual bool has(unsigned index) const = 0;
  /// A value that is often a pointer into the window, or at an edge of the arithmetic.
  virtual std::uint32_t likelyValue(unsigned index, Random &random) const = 0;
  /// Two halfwords, which are often an instruction.
  virtual std::uint32_t likelyEncoding(Random &random) const = 0;
  /// Instructions that chance would not find.
  virtual std::vector<std::uint32_t> rareEncodings() const { return {}; }
  virtual void load(std::span<const std::uint8_t> flash) = 0;
  /// Nothing if it faults.
  virtual std::optional<Outcome> run(Stretch code, const Concrete &state) = 0;
};

std::unique_ptr<Reference> referenceFor(const Architecture &architecture);

} // namespace atomc::audit::testing
