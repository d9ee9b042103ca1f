#pragma once

#include "arithmetic/arithmetic.h"

namespace atomc::arithmetic {

/// What the compiler must know of a user's back end for runtime/backend/atomc_backend.h.
struct Backend {
  /// 0 for the size of the modulus.
  unsigned elementBytes = 0;
  /// The most that one of its functions uses; 0 for a generous guess.
  unsigned stackBytes = 0;
  /// C to deliver with the generated code; empty if the user links the back end.
  std::string source;
};

/// The worked example on GMP.
std::string gmpBackendSource();

/// Throws Error, when it is instantiated, if an element cannot hold the modulus.
Arithmetic externalArithmetic(const Backend &backend);

} // namespace atomc::arithmetic
