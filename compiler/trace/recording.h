#pragma once

#include "trace/alignment.h"
#include "trace/labels.h"

#include <span>

namespace atomc::trace {

struct Round {
  Stretch stretch;
  Label label;
  /// An index into Alignment::offsets, if it reads a bit.
  std::size_t path = 0;
};

/// One call of the compiled function, with one sample for each instruction.
struct Trace {
  mpz_class base;
  mpz_class exponent;
  std::vector<float> samples;
  std::vector<Round> rounds;

  std::span<const float> samplesOf(Stretch stretch) const {
    return std::span(samples).subspan(stretch.begin, stretch.size());
  }
};

struct Recording {
  mpz_class modulus;
  /// The line of the loop whose rounds these are.
  unsigned loopLine = 0;
  std::vector<Trace> traces;
  Alignment alignment;
};

} // namespace atomc::trace
