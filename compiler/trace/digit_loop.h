#pragma once

#include "machine/image.h"
#include "trace/device.h"

#include <functional>
#include <memory>
#include <optional>

namespace atomc::trace {

/// The bits of a secret that one round takes: the index of each, and its place in the digit.
using Digit = std::vector<std::pair<unsigned, unsigned>>;

/// A loop of machine code that takes one digit of a secret in each round. Its rounds stand in for
/// those of a schedule, where there is none.
struct DigitLoop {
  /// The instruction at which each round begins, and the visits to it before the first round.
  std::uint32_t head = 0;
  std::size_t skipped = 0;
  /// The bits in a whole digit.
  unsigned width = 0;
  /// What the code takes just before the loop, such as the digit that it starts from.
  Digit first;
  std::vector<Digit> rounds;
  /// Whether the first rounds depend on no other bits than these and their own.
  bool complete = false;

  Run runOf(Alignment::Addresses addresses, const mpz_class &secret) const;
  /// For a number of `bits` bits, in which the secret begins at bit `shift`.
  std::unique_ptr<Trellis> makeTrellis(const std::string &secret, unsigned bits,
                                       unsigned shift) const;
};

/// The weights in the call that is being examined, with these bits of the secret changed.
using Variation = std::function<std::vector<std::uint8_t>(const mpz_class &changed)>;

/// Loops show in the addresses of one call. Changing single bits of the secret then shows which
/// loop takes them, how many at a time, from which end, and in which order of bytes.
std::optional<DigitLoop> findDigitLoop(const machine::Image &image, const Capture &capture,
                                       unsigned bits, const Variation &vary, Chance &chance);

} // namespace atomc::trace
