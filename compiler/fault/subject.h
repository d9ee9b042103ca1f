#pragma once

#include "curves/curve.h"
#include "run/simulator/protocol.h"
#include "targets/chips/target.h"
#include "trace/locator.h"

#include <functional>
#include <memory>

/// Fault campaigns: one call is run again and again, with one fault each time. See docs/fault.md.
namespace atomc::fault {

using simulator::Bytes;

/// Some bytes of one of a call's buffers.
struct Slice {
  std::string name;
  unsigned buffer = 0;
  unsigned offset = 0;
  unsigned bytes = 0;
  bool littleEndian = false;
};

/// An input that is secret, and a number of so many bits.
struct Key : Slice {
  unsigned bits = 0;
};

/// What an output other than the fault-free one turns out to be.
enum class Validity {
  Wrong,
  /// It meets the specification too, as a signature with another nonce does.
  Valid,
  /// It does, but with a secret random value that is so short that the key follows.
  Weak,
};

/// A dummy that chance decides passes the test on each variant by at most 1 in 4.
inline constexpr unsigned variantCount = 12;

/// The call under attack, and what its results mean.
struct Subject {
  std::string name;
  const target::Target *chip = nullptr;
  std::unique_ptr<trace::Locator> locator;
  /// Whether the locator has adopted a package.
  bool isGenerated = false;

  /// Makes a call in the simulator. Throws Error.
  std::function<simulator::Outcome(const simulator::Call &)> perform;
  /// It asks for Outcome::start.
  simulator::Call call;
  /// What the simulator makes of it without a fault.
  simulator::Outcome reference;
  /// The return value that reports success. Without one, the return value is no status.
  std::optional<std::uint32_t> success;
  /// If there are none, the result is the return value.
  std::vector<Slice> outputs;
  std::vector<Key> keys;
  /// The buffers of the same call with other seeds, and so with other data and random values.
  std::vector<std::vector<Bytes>> variants;
  /// Each by name, as an option would give it.
  std::vector<std::pair<std::string, std::string>> inputs;

  /// Those whose factors are secret.
  std::vector<mpz_class> moduli;
  /// An output that is a point of it without a fault must stay one.
  std::optional<curves::Curve> curve;
  /// Set if there is more than one right result. Any thread may call it.
  std::function<Validity(const std::vector<Bytes> &outputs)> validate;
};

mpz_class numberOf(Bytes bytes, bool littleEndian);

} // namespace atomc::fault
