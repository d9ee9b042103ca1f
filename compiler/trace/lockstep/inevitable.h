#pragma once

#include "trace/lockstep/batch.h"

#include <gmpxx.h>

/// Finds the writes that must differ between one key and others, whatever the protection.
///
/// A word *loads the key* if each of its bytes is constant, or is a byte of the key in every call
/// of a batch. A mask may clear or set up to three bits of that byte. Fewer bits, or shifted ones,
/// would show more than the weight of a byte.
///
/// A word *follows the result* if the data flow brings it the result, and no other part of the key.
/// The result is known by its value: between one call or return and the next, the code stores a
/// number that is congruent to it, times a power of 256, as Montgomery's form is. That number, and
/// what was computed in that stretch to make it, count as the result.
namespace atomc::lockstep {

enum class Inevitable : std::uint8_t { Loading, Result };

/// What the buffers of a call are, and what the reference gives out.
struct Roles {
  enum class Buffer { Other, Key, Known };

  std::vector<Buffer> buffers;
  /// Each field of the result, and the public numbers that it may be held modulo.
  std::vector<mpz_class> results;
  std::vector<mpz_class> moduli;
};

struct InevitableWrites {
  /// As Batch::apart.
  std::vector<std::uint8_t> writes;
  /// The instructions that have any, in order.
  Both<std::vector<std::pair<std::uint32_t, Inevitable>>> positions;
};

inline constexpr unsigned leastCallsToFollow = 63;

/// The calls are valid ones, with random keys. Throws OutOfStep.
InevitableWrites findInevitable(Runner &runner, const Reference &reference,
                                std::span<const Buffers> calls, const Roles &roles);

} // namespace atomc::lockstep
