#pragma once

#include "emit/package.h"
#include "run/executable.h"

/// The random generators that `run` lends to compiled code.
namespace atomc::run {

/// Natively: the system's entropy, or a RandomStream if `state` points to one.
int generateNatively(void *state, std::uint8_t *out, std::size_t length);

/// In a simulator: RandomStream again, in C, to be linked into the image.
constexpr const char *simulatedGenerator = "atomc_simulated_generator";
emit::File simulatedGeneratorSource();
/// Its state for a seed, or else from the system's entropy.
Bytes simulatedGeneratorState(std::optional<std::uint64_t> seed);

} // namespace atomc::run
