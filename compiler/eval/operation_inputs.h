#pragma once

#include "eval/operation_run.h"
#include "support/deadline.h"

#include <cstdint>
#include <map>
#include <optional>

/// Inputs that meet an operation's `requires` and `assumes`. What is found has been evaluated.
namespace atomc::eval {

struct InputWish {
  std::uint64_t seed = 0;
  /// Inputs that are given. ir::findParameter has the index of a field's name.
  std::map<ir::ParameterId, OperationValue> fixed;
  /// Whether to favour the ends of ranges, short numbers and points of small order. If not, each
  /// number is drawn from all that it can be, and primes are as long as they can be.
  bool edges = false;
  /// How often the search may start again.
  unsigned attempts = 256;
};

/// Gives the parameters values one after another. It solves the clauses that are linear in the next
/// one, as bounds, equations or congruences, and draws until the others hold. Nothing if that
/// fails, and GaveUp is thrown if the deadline passes.
std::optional<OperationInputs> findOperationInputs(const SizedOperation &operation,
                                                   const InputWish &wish,
                                                   const Deadline &deadline = Deadline::never());

/// What the C function reads from each of its input pointers.
std::vector<std::vector<std::uint8_t>> encodeInputs(const SizedOperation &operation,
                                                    const OperationInputs &inputs);

} // namespace atomc::eval
