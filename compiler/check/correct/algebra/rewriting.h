#pragma once

#include "check/correct/algebra/equations.h"

#include <set>

namespace atomc::audit::exact {

struct Rewriting {
  enum class Modulo {
    Nothing,
    N,
    /// 2^bits. Its result keeps what has a small range, so that it can serve as a definition.
    PowerOfTwo,
    /// The same, to show that nothing is left. It uses the known inverses.
    PowerOfTwoToZero,
    /// The number `odd`, to show that nothing is left.
    Odd,
  };

  /// For a result whose interval is narrow.
  struct Narrowing {
    /// A source stays if it is among these, or if its terms vary by no more than this.
    std::set<unsigned> kept;
    mpz_class negligible;
  };

  Modulo modulo = Modulo::Nothing;
  unsigned bits = 0;
  /// It stops once so many sources have left a segment that matters, or so many were replaced.
  unsigned mostLeftOver = ~0U;
  unsigned mostSteps = ~0U;
  mpz_class odd;
  std::optional<Narrowing> narrowing;
  /// If given, every other source stays as it is.
  const std::set<unsigned> *only = nullptr;
  /// Inputs stay as they are, and so do words of under half of `bits`.
  bool keepsFactors = false;
};

/// A polynomial that is equal, or congruent, to the given one in every run. Nothing if it stops.
///
/// It replaces each source by its definition, the newest first, as Ciesielski, Yu and others do for
/// circuits. In a right chain of additions the carries then cancel. A source is the sum of its
/// segments, so one segment is replaced by the whole less the others. Each step is an identity,
/// whichever segment is chosen.
std::optional<Dyadic> rewrite(Equations &equations, const Dyadic &polynomial,
                              const Rewriting &rewriting = {});

} // namespace atomc::audit::exact
